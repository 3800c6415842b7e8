"""The schema. A change here needs a revision in migrations/versions.

Rows refer to each other by small integer keys, which are never reused. Users see only the random `id`s.
"""

import secrets
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

DEFAULT_WORKSPACE = 1

schema = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(TypeDecorator[datetime]):
    """Kept in UTC without an offset, which SQLite would drop unconverted and Postgres would shift to its own zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _counter(name: str) -> Column[int]:
    return _required(name, Integer, server_default="0")


def _owner(table: str, name: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.key", ondelete="CASCADE"), nullable=False, **options)


def _entity(name: str, prefix: str, *columns: Any) -> Table:
    return Table(
        name,
        schema,
        Column("key", Integer, primary_key=True),
        _required("id", Text, unique=True, default=lambda: f"{prefix}_{secrets.token_hex(8)}"),
        _required("created_at", UtcTime, default=now),
        *columns,
        sqlite_autoincrement=True,
    )


workspaces = _entity("workspaces", "ws", _required("name", Text, unique=True))

api_keys = _entity(
    "api_keys",
    "key",
    _owner("workspaces", "workspace_key"),
    _required("name", Text),
    _required("secret_hash", Text, unique=True),
    _required("can_write", Boolean),
    Column("revoked_at", UtcTime),
)

corpora = _entity(
    "corpora",
    "corpus",
    _owner("workspaces", "workspace_key"),
    _required("name", Text),
    # "loading", "ready" or "deleted". Only a ready corpus is seen; the others are on their way in or out.
    _required("state", Text),
    _required("touched_at", UtcTime, default=now),
    _required("document_count", Integer, default=0),
    _required("next_position", Integer, default=0),
    _required("next_generated_id", BigInteger, default=1),
    _required("layout", JSON),
    Column("reading", JSON(none_as_null=True)),
    # No foreign key: it would make a cycle with `models`.
    Column("model_key", Integer),
    # Each job and each explicit choice of a model takes the next turn. The current model is from the latest.
    _required("last_turn", Integer, default=0),
    _required("model_turn", Integer, default=0),
    _counter("version"),  # rises whenever its documents change
    _counter("next_cluster_id"),
)

documents = Table(
    "documents",
    schema,
    _owner("corpora", "corpus_key", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("revision", Integer),
    _required("id", Text),
    Column("label", Text),
    Column("time", UtcTime),
    Column("text", Text),
    _required("metadata", JSON),
    Column("embedding", LargeBinary),  # little-endian float32
    UniqueConstraint("corpus_key", "id"),
)

comparisons = _entity("comparisons", "comparison", _owner("corpora", "corpus_key", index=True))

jobs = _entity(
    "jobs",
    "job",
    _owner("corpora", "corpus_key", index=True),
    _required("kind", Text, default="train"),  # or "assign" or "split"
    _required("status", Text, default="queued", index=True),
    _required("options", JSON),
    Column("activate", Boolean),
    _required("turn", Integer),
    _required("attempt", Integer, default=0),
    _required("failures", Integer, default=0),
    Column("lease_ends", Double),  # seconds since 1970 on the database's clock
    _required("stage", Text, default="queued"),
    _required("fraction", Double, default=0),
    Column("model_id", Text),
    _required("warnings", JSON, default=list),
    Column("error", JSON(none_as_null=True)),
    Column("started_at", UtcTime),
    Column("finished_at", UtcTime),
    # No foreign key: SQLite could add one only by rebuilding the table.
    Column("comparison_key", Integer, index=True),
    _required("request", JSON, server_default="{}"),  # what was asked beside the options
    _required("queue", Text, server_default="cpu"),
)

checkpoint_chunks = Table(
    "checkpoint_chunks",
    schema,
    _owner("jobs", "job_key", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("content", LargeBinary),
)

workers = Table(
    "workers",
    schema,
    Column("id", Text, primary_key=True),
    _required("host", Text),
    _required("queues", JSON),
    _required("alive_until", Double),  # as `lease_ends`
)

receipts = Table(
    "receipts",
    schema,
    _owner("workspaces", "workspace_key", primary_key=True),
    Column("name", Text, primary_key=True),  # the Idempotency-Key
    _owner("corpora", "corpus_key", index=True),
    _required("fingerprint", Text),
    _required("status", Integer),
    Column("location", Text),
    _required("body", Text),
    _required("created_at", UtcTime, index=True),
)

fits = _entity(
    "fits",
    "fit",
    _owner("corpora", "corpus_key", index=True),
    _required("job_key", Integer),
    _required("attempt", Integer),
    _required("algorithm", Text),
    _required("options", JSON),
    _required("dimensions", Integer),
    _required("report", JSON),
    Column("dimension_topics", JSON(none_as_null=True)),
    _counter("version"),  # rises whenever it assigns more documents
    _counter("corpus_version"),  # that it was trained on
    _counter("trained_until"),  # documents from this position on were added after training
)

fit_chunks = Table(
    "fit_chunks",
    schema,
    _owner("fits", "fit_key", primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("content", LargeBinary),
)

embedding_chunks = Table(
    "embedding_chunks",
    schema,
    _owner("fits", "fit_key", primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("content", LargeBinary),  # records of store.fits.embedding_record
)

components = Table(
    "components",
    schema,
    _owner("fits", "fit_key", primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("size", Integer),  # in training
    _required("words", JSON),
    _required("examples", JSON),  # document ids
)

assignments = Table(
    "assignments",
    schema,
    _owner("fits", "fit_key", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("revision", Integer),
    Column("component", SmallInteger),
    Column("confidence", Double),
    Column("second", SmallInteger),
    Column("second_confidence", Double),
    Column("third", SmallInteger),
    Column("third_confidence", Double),
    _required("fits", Boolean),
    _required("rank", Integer),  # lower is more typical; not consecutive
    Column("reason", Text),
    Index(None, "fit_key", "component", "rank", "position"),
    sqlite_with_rowid=False,
)

# An edit changes no model. It makes a new one, with the old one as its parent, as does a retraining that takes over.
models = _entity(
    "models",
    "model",
    _owner("corpora", "corpus_key", index=True),
    _owner("fits", "fit_key", index=True),
    Column("parent_key", Integer, ForeignKey("models.key", ondelete="SET NULL")),
    _required("k", Integer),
    _required("metrics", JSON),
    Column("edit", JSON(none_as_null=True)),
)

# Components that share a cluster have been merged.
model_clusters = Table(
    "model_clusters",
    schema,
    _owner("models", "model_key", primary_key=True),
    Column("component", Integer, primary_key=True),
    _required("cluster", Integer),
    _required("name", Text),
    _required("is_renamed", Boolean, default=False),
)

moved_documents = Table(
    "moved_documents",
    schema,
    _owner("models", "model_key", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("cluster", Integer),
)
