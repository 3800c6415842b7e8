"""Models: a fit, with its clusters' ids and names."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, update

from store import corpora, jobs
from store import tables as t
from store.database import Row
from store.records import Claim, NewFit
from store.scope import newest_first, visible_in


def publish(
    connection: Connection, claim: Claim, fit_key: int, fit: NewFit, metrics: dict[str, float], warnings: list[str]
) -> None:
    """Makes the model and ends the job in one transaction, which fails whole if the claim is lost."""
    job = jobs.held(connection, claim)
    corpus = corpora.lock(connection, job.corpus_key)
    if corpus is None:
        raise jobs.ClaimLostError
    row = {"corpus_key": corpus.key, "fit_key": fit_key, "k": len(fit.components), "metrics": metrics}
    key, model_id = connection.execute(insert(t.models).returning(t.models.c.key, t.models.c.id), row).one()
    jobs.succeed(connection, claim, model_id, fit.options, warnings)
    clusters = [
        {"model_key": key, "component": number, "cluster": number, "name": component.name}
        for number, component in enumerate(fit.components)
    ]
    connection.execute(insert(t.model_clusters), clusters)
    if job.turn > corpus.model_turn and _is_to_activate(connection, job, corpus):
        connection.execute(
            update(t.corpora).where(t.corpora.c.key == corpus.key).values(model_key=key, model_turn=job.turn)
        )


def _is_to_activate(connection: Connection, job: Row, corpus: Row) -> bool:
    if job.activate is not None:
        return bool(job.activate)
    current = select(t.fits.c.algorithm).join(t.models).where(t.models.c.key == corpus.model_key)
    return connection.scalar(current) in (None, job.options["algorithm"])


def _visible(*columns: Any) -> Select[*tuple[Any, ...]]:
    joined = t.models.join(t.fits).join(t.corpora, t.corpora.c.key == t.models.c.corpus_key)
    return (
        select(*t.models.c["key", "id", "corpus_key", "fit_key"], t.corpora.c.id.label("corpus_id"), *columns)
        .select_from(joined)
        .where(visible_in(bindparam("workspace")))
    )


_IS_CURRENT = t.corpora.c.model_key.is_not_distinct_from(t.models.c.key)
_DETAILED = _visible(
    *t.models.c["k", "metrics", "created_at"],
    *t.fits.c["algorithm", "options", "dimensions", "report"],
    _IS_CURRENT.label("is_current"),
)
# Built once: every read of a result starts with one of these.
_BRIEF = _visible(*t.fits.c["algorithm", "dimensions"], t.corpora.c.name.label("corpus_name"))
_BRIEF_BY_ID = _BRIEF.where(t.models.c.id == bindparam("id"))
_BRIEF_OF_ALL_CURRENT = _BRIEF.where(t.corpora.c.model_key == t.models.c.key)
_BRIEF_OF_CORPUS = _BRIEF_OF_ALL_CURRENT.where(t.corpora.c.id == bindparam("id"))


def find(connection: Connection, workspace: int, model_id: str) -> Row | None:
    return connection.execute(_DETAILED.where(t.models.c.id == model_id), {"workspace": workspace}).first()


def newest(
    connection: Connection, workspace: int, corpus_key: int | None, before: int | None, limit: int
) -> Sequence[Row]:
    rows = _DETAILED if corpus_key is None else _DETAILED.where(t.models.c.corpus_key == corpus_key)
    return newest_first(connection, rows.params(workspace=workspace), t.models, before, limit)


def brief(connection: Connection, workspace: int, model_id: str) -> Row | None:
    return connection.execute(_BRIEF_BY_ID, {"workspace": workspace, "id": model_id}).first()


def current_of(connection: Connection, workspace: int, corpus_id: str) -> Row | None:
    return connection.execute(_BRIEF_OF_CORPUS, {"workspace": workspace, "id": corpus_id}).first()


def all_current(connection: Connection, workspace: int, limit: int) -> Sequence[Row]:
    return connection.execute(_BRIEF_OF_ALL_CURRENT.limit(limit), {"workspace": workspace}).all()


def clusters(connection: Connection, key: int) -> Sequence[Row]:
    """One row for each component, in their order."""
    own = select(t.model_clusters).where(t.model_clusters.c.model_key == key)
    return connection.execute(own.order_by(t.model_clusters.c.component)).all()


def count_of(connection: Connection, corpus_key: int) -> int:
    return connection.execute(select(func.count()).where(t.models.c.corpus_key == corpus_key)).scalar_one()


def remove(connection: Connection, key: int) -> None:
    """The fit stays until `fits.unused` finds it."""
    connection.execute(update(t.corpora).where(t.corpora.c.model_key == key).values(model_key=None))
    connection.execute(delete(t.models).where(t.models.c.key == key))
