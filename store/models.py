"""Models: a fit, with its clusters' ids and names."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, update

from store import jobs
from store import tables as t
from store.database import Row, insert_many
from store.documents import AssignedDocuments, with_document
from store.records import NewModel
from store.scope import newest_first, visible_in

LISTED_CURRENT = 11


def create(connection: Connection, corpus_key: int, model: NewModel) -> Row:
    """Returns its `key` and `id`."""
    row = {name: getattr(model, name) for name in ("fit_key", "metrics", "parent_key", "edit")}
    row |= {"corpus_key": corpus_key, "k": len({cluster for cluster, *_ in model.clusters})}
    made = connection.execute(insert(t.models).returning(t.models.c.key, t.models.c.id), row).one()
    insert_many(connection, t.model_clusters, [(made.key, number, *each) for number, each in enumerate(model.clusters)])
    if model.moves:
        insert_many(connection, t.moved_documents, [(made.key, *move) for move in model.moves.items()])
    return made


def point_to(connection: Connection, corpus_key: int, key: int) -> None:
    """Makes a model current that stands on the current one's fit, and so has seen the same documents."""
    last = connection.scalar(select(func.max(t.model_clusters.c.cluster)).where(t.model_clusters.c.model_key == key))
    values = {"model_key": key, "next_cluster_id": max(unused_cluster_id(connection, corpus_key), (last or 0) + 1)}
    connection.execute(update(t.corpora).where(t.corpora.c.key == corpus_key).values(values))


def make_current(connection: Connection, corpus_key: int, key: int) -> str | None:
    """Returns the id of the job that will assign the documents which the model has not seen, if there are any."""
    point_to(connection, corpus_key, key)
    model = current(connection, corpus_key)
    assert model
    if model.corpus_version != model.trained_version and documents_of(connection, model).unseen(-1, 1):
        return queue_assignment(connection, model)
    return None


def queue_assignment(connection: Connection, model: Row) -> str:
    return jobs.create(connection, model.corpus_key, model.options, kind="assign")


def documents_of(connection: Connection, model: Row) -> AssignedDocuments:
    return AssignedDocuments(connection, model.corpus_key, model.fit_key, model.key)


_PARENTS = t.models.alias("parents")
_BRIEF_COLUMNS = (
    *t.models.c["key", "id", "corpus_key", "fit_key"],
    *t.fits.c["algorithm", "dimensions", "trained_until"],
    t.fits.c.id.label("fit_id"),
    t.corpora.c.id.label("corpus_id"),
    t.corpora.c.name.label("corpus_name"),
    t.corpora.c.version.label("corpus_version"),
    t.fits.c.version.label("fit_version"),
)
_JOINED = t.models.join(t.fits).join(t.corpora, t.corpora.c.key == t.models.c.corpus_key)
_IS_VISIBLE = visible_in(bindparam("workspace"))
_IS_CURRENT = t.corpora.c.model_key == t.models.c.key
_IN_FULL = select(
    *_BRIEF_COLUMNS,
    *t.models.c["k", "metrics", "created_at", "edit", "parent_key"],
    *t.fits.c["options", "report"],
    t.fits.c.corpus_version.label("trained_version"),
    _PARENTS.c.id.label("parent_id"),
    _PARENTS.c.fit_key.label("parent_fit_key"),
    t.corpora.c.model_key.is_not_distinct_from(t.models.c.key).label("is_current"),
).select_from(_JOINED.outerjoin(_PARENTS, _PARENTS.c.key == t.models.c.parent_key))
_DETAILED = _IN_FULL.where(_IS_VISIBLE)
_BRIEF = select(*_BRIEF_COLUMNS).select_from(_JOINED).where(_IS_VISIBLE).execution_options(prepared=True)


def current(connection: Connection, corpus_key: int) -> Row | None:
    return connection.execute(_IN_FULL.where(_IS_CURRENT, t.corpora.c.key == corpus_key)).first()


def find(connection: Connection, workspace: int, model_id: str) -> Row | None:
    return connection.execute(_DETAILED.where(t.models.c.id == model_id), {"workspace": workspace}).first()


def newest(
    connection: Connection, workspace: int, corpus_key: int | None, before: int | None, limit: int
) -> Sequence[Row]:
    rows = _DETAILED if corpus_key is None else _DETAILED.where(t.models.c.corpus_key == corpus_key)
    return newest_first(connection, rows.params(workspace=workspace), t.models, before, limit)


def brief(connection: Connection, workspace: int, model_id: str) -> Row | None:
    return next(iter(chosen(connection, workspace, model_id)), None)


def chosen(
    connection: Connection,
    workspace: int,
    model_id: str | None,
    corpus_id: str | None = None,
    document_id: str | None = None,
) -> Sequence[Row]:
    """In brief: that model, or else the corpus's current one, or else up to `LISTED_CURRENT` that are current.

    With a `document_id`, the rows are those of `documents.with_document`, which spares a look-up a round trip.
    """
    rows = _choice(model_id is not None, corpus_id is not None, document_id is not None)
    values = {"workspace": workspace, "model": model_id, "corpus": corpus_id, "document": document_id}
    return connection.execute(rows, values).all()


@cache
def _choice(by_model: bool, by_corpus: bool, has_document: bool) -> Select[*tuple[Any, ...]]:
    """Built once, since every read of a result starts with one of these."""
    rows = with_document(_BRIEF) if has_document else _BRIEF
    if by_model:
        return rows.where(t.models.c.id == bindparam("model"))
    rows = rows.where(_IS_CURRENT)
    return rows.where(t.corpora.c.id == bindparam("corpus")) if by_corpus else rows.limit(LISTED_CURRENT)


def layer(connection: Connection, key: int) -> tuple[list[tuple[int, str, bool]], dict[int, int]]:
    """The `clusters` and `moves` of a `NewModel`."""
    own = select(*t.model_clusters.c["cluster", "name", "is_renamed"]).where(t.model_clusters.c.model_key == key)
    moves = select(*t.moved_documents.c["position", "cluster"]).where(t.moved_documents.c.model_key == key)
    clusters = [tuple(row) for row in connection.execute(own.order_by(t.model_clusters.c.component))]
    return clusters, {row.position: row.cluster for row in connection.execute(moves)}


def unused_cluster_id(connection: Connection, corpus_key: int) -> int:
    """Above those of all models that have been current, so that an id does not come to mean something else."""
    return connection.scalar(select(t.corpora.c.next_cluster_id).where(t.corpora.c.key == corpus_key)) or 0


def count_of(connection: Connection, corpus_key: int) -> int:
    return connection.execute(select(func.count()).where(t.models.c.corpus_key == corpus_key)).scalar_one()


def remove(connection: Connection, key: int) -> None:
    """The fit stays until `fits.unused` finds it. If the model is an edit, undoing the next one undoes both."""
    edited = connection.scalar(select(t.models.c.parent_key).where(t.models.c.key == key, t.models.c.edit.is_not(None)))
    connection.execute(update(t.models).where(t.models.c.parent_key == key).values(parent_key=edited))
    connection.execute(update(t.corpora).where(t.corpora.c.model_key == key).values(model_key=None))
    connection.execute(delete(t.models).where(t.models.c.key == key))
