"""Reading documents, alone or with their assignments in a fit."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select, tuple_

from store import tables as t
from store.database import Row
from store.records import Assignment

SNIPPET_CHARACTERS = 300
_ROWS_AT_ONCE = 2000
_IN_CORPUS = t.documents.c.corpus_key == bindparam("corpus")
_ITS_ASSIGNMENT = (
    (t.assignments.c.fit_key == bindparam("fit"))
    & (t.assignments.c.position == t.documents.c.position)
    & (t.assignments.c.revision == t.documents.c.revision)
)
_CONTENT = t.documents.c["text", "label", "time", "metadata"]
_SNIPPET = func.substr(t.documents.c.text, 1, SNIPPET_CHARACTERS).label("snippet")


def _assigned(*columns: Any, every_document: bool = True) -> Select[*tuple[Any, ...]]:
    """A document that the fit has not seen has nulls for its assignment."""
    joined = t.documents.join(t.assignments, _ITS_ASSIGNMENT, isouter=every_document)
    own = *t.documents.c["position", "id"], *t.assignments.c[Assignment._fields]
    return select(*own, *columns).select_from(joined).where(_IN_CORPUS)


_HAS_ID = t.documents.c.id == bindparam("id")
_BY_ID = _assigned().where(_HAS_ID)
_WHOLE = _assigned(*_CONTENT)
_SNIPPETS = _assigned(_SNIPPET)
_SNIPPETS_BY_POSITION = _SNIPPETS.where(t.documents.c.position.in_(bindparam("wanted", expanding=True)))
_SNIPPETS_BY_ID = _SNIPPETS.where(t.documents.c.id.in_(bindparam("wanted", expanding=True)))


def for_training(connection: Connection, corpus_key: int, with_vectors: bool) -> Iterator[Row]:
    names = ("position", "revision", "id", "text", "label", *["embedding"] * with_vectors)
    rows = select(*t.documents.c[names]).where(_IN_CORPUS).order_by(t.documents.c.position)
    return iter(connection.execute(rows, {"corpus": corpus_key}, execution_options={"yield_per": _ROWS_AT_ONCE}))


class AssignedDocuments:
    """A corpus as one fit sees it."""

    def __init__(self, connection: Connection, corpus_key: int, fit_key: int) -> None:
        self._connection = connection
        self._scope = {"corpus": corpus_key, "fit": fit_key}

    def assignment_of(self, document_id: str) -> Row | None:
        return self._connection.execute(_BY_ID, self._scope | {"id": document_id}).first()

    def with_id(self, document_id: str) -> Sequence[Row]:
        return self._all(_WHOLE.where(_HAS_ID), id=document_id)

    def snippets_at(self, positions: list[int]) -> dict[int, Row]:
        return {row.position: row for row in self._all(_SNIPPETS_BY_POSITION, wanted=positions)}

    def snippets_of(self, document_ids: list[str]) -> dict[str, Row]:
        return {row.id: row for row in self._all(_SNIPPETS_BY_ID, wanted=document_ids)}

    def ids(self) -> Sequence[str]:
        return [
            row.id for row in self._all(select(t.documents.c.id).where(_IN_CORPUS).order_by(t.documents.c.position))
        ]

    def in_order(self, after: int, limit: int) -> Sequence[Row]:
        # Said of both tables, or a merge join would read the assignments from their start for every page.
        joined = t.documents.outerjoin(t.assignments, _ITS_ASSIGNMENT & (t.assignments.c.position > after))
        rows = select(*_WHOLE.selected_columns).select_from(joined).where(_IN_CORPUS, t.documents.c.position > after)
        return self._all(rows.order_by(t.documents.c.position).limit(limit))

    def members(self, components: list[int], after: tuple[int, int], limit: int) -> Sequence[Row]:
        """The most typical first. `after` is a rank and a position."""
        order = t.assignments.c.rank, t.assignments.c.position
        rows = _assigned(*_CONTENT, every_document=False).where(t.assignments.c.component.in_(components))
        return self._all(rows.where(tuple_(*order) > after).order_by(*order).limit(limit))

    def _all(self, rows: Select[*tuple[Any, ...]], **values: Any) -> Sequence[Row]:
        return self._connection.execute(rows, self._scope | values).all()
