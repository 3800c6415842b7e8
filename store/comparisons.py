"""Comparisons: training jobs that were asked for together."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, exists, insert, select

from store import jobs
from store import tables as t
from store.database import Row
from store.scope import newest_first, visible_in


def create(connection: Connection, corpus_key: int, runs: Sequence[tuple[dict[str, Any], str]]) -> str:
    """`runs` are each job's options and queue. The options are kept as asked too, since training fills some in."""
    made = connection.execute(insert(t.comparisons).returning(t.comparisons), {"corpus_key": corpus_key}).one()
    for options, queue in runs:
        jobs.create(
            connection, corpus_key, options, activate=False, request=options, comparison_key=made.key, queue=queue
        )
    return str(made.id)


def find(connection: Connection, workspace: int, comparison_id: str) -> Row | None:
    return connection.execute(_visible(workspace).where(t.comparisons.c.id == comparison_id)).first()


def newest(
    connection: Connection, workspace: int, corpus_key: int | None, before: int | None, limit: int
) -> Sequence[Row]:
    rows = _visible(workspace)
    if corpus_key is not None:
        rows = rows.where(t.comparisons.c.corpus_key == corpus_key)
    return newest_first(connection, rows, t.comparisons, before, limit)


def runs(connection: Connection, key: int) -> Sequence[Row]:
    """Its jobs, each with its model's `k` and `metrics` if that exists."""
    joined = t.jobs.outerjoin(t.models, t.models.c.id == t.jobs.c.model_id)
    rows = select(t.jobs, *t.models.c["k", "metrics"]).select_from(joined).where(t.jobs.c.comparison_key == key)
    return connection.execute(rows.order_by(t.jobs.c.key)).all()


def cancel(connection: Connection, key: int) -> None:
    jobs.cancel(connection, t.jobs.c.comparison_key == key)


def remove(connection: Connection, key: int, current_model_key: int | None) -> None:
    """With its jobs and models, except for one that is current or that a later model came from."""
    own = t.jobs.c.comparison_key == key
    made = t.models.c.id.in_(select(t.jobs.c.model_id).where(own))
    children = t.models.alias()
    is_spared = exists().where(children.c.parent_key == t.models.c.key) | (t.models.c.key == (current_model_key or 0))
    connection.execute(delete(t.models).where(made, ~is_spared))
    connection.execute(delete(t.jobs).where(own))
    connection.execute(delete(t.comparisons).where(t.comparisons.c.key == key))


def _visible(workspace: int) -> Select[*tuple[Any, ...]]:
    return select(t.comparisons, t.corpora.c.id.label("corpus_id")).join(t.corpora).where(visible_in(workspace))
