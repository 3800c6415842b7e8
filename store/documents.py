"""Reading documents, alone or with their assignments in a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import (
    ColumnElement,
    Connection,
    Date,
    Integer,
    Select,
    Text,
    bindparam,
    case,
    cast,
    func,
    null,
    select,
    tuple_,
)

from store import tables as t
from store.batches import streamed
from store.database import Row
from store.filters import EVERYTHING, FITS, Breakdown, Filter, cell
from store.records import Assignment, Placements

SNIPPET_CHARACTERS = 300
MOVED_RANK = 1_000_001
"""Documents that were moved by hand come after a cluster's own."""
_IN_CORPUS = t.documents.c.corpus_key == bindparam("corpus")
_POSITION = t.documents.c.position
_MOVED_TO = t.moved_documents.c.cluster.label("moved_to")
_CONTENT = t.documents.c["text", "label", "time", "metadata"]
_SNIPPET = func.substr(t.documents.c.text, 1, SNIPPET_CHARACTERS).label("snippet")


def _assignment_in(fit_key: ColumnElement[Any]) -> ColumnElement[bool]:
    is_its = (t.assignments.c.position == _POSITION) & (t.assignments.c.revision == t.documents.c.revision)
    return (t.assignments.c.fit_key == fit_key) & is_its


def _move_in(model_key: ColumnElement[Any]) -> ColumnElement[bool]:
    return (t.moved_documents.c.model_key == model_key) & (t.moved_documents.c.position == _POSITION)


_ITS_ASSIGNMENT, _ITS_MOVE = _assignment_in(bindparam("fit")), _move_in(bindparam("model"))


def _joined(
    *columns: Any, on: ColumnElement[bool] = _ITS_ASSIGNMENT, every_document: bool = True
) -> Select[*tuple[Any, ...]]:
    """A document that the fit has not seen has nulls for its assignment."""
    joined = t.documents.join(t.assignments, on, isouter=every_document).outerjoin(t.moved_documents, _ITS_MOVE)
    return select(*columns).select_from(joined).where(_IN_CORPUS)


# In this order, which `Layer.choices` takes.
_ASSIGNED = [FITS.label(name) if name == "fits" else t.assignments.c[name] for name in Assignment._fields]
_PLACED = *_ASSIGNED, _MOVED_TO, _POSITION, t.documents.c.id
_HAS_ID = t.documents.c.id == bindparam("document")
_WHOLE = _joined(*_PLACED, *_CONTENT)
_NAMED = _joined(_POSITION, *t.documents.c["id", "label"], t.assignments.c.component, _MOVED_TO)
_SNIPPETS = _NAMED.add_columns(_SNIPPET)
_IS_AT = _POSITION.in_(bindparam("wanted", expanding=True))
_NAMED_BY_POSITION, _SNIPPETS_BY_POSITION = _NAMED.where(_IS_AT), _SNIPPETS.where(_IS_AT)
_SNIPPETS_BY_ID = _SNIPPETS.where(t.documents.c.id.in_(bindparam("wanted", expanding=True)))
_UNSEEN = t.assignments.c.position.is_(None)


def with_document(models: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Puts before each model's columns its assignment of the document `:document`, whose `position` may be null."""
    return (
        models.outerjoin_from(t.models, t.documents, (t.documents.c.corpus_key == t.models.c.corpus_key) & _HAS_ID)
        .outerjoin(t.assignments, _assignment_in(t.models.c.fit_key))
        .outerjoin(t.moved_documents, _move_in(t.models.c.key))
        .with_only_columns(*_ASSIGNED, _MOVED_TO, _POSITION, *models.selected_columns)
    )


def _input_columns(with_vectors: bool) -> Any:
    return t.documents.c["position", "revision", "id", "text", "label", *["embedding"] * with_vectors]


def for_training(connection: Connection, corpus_key: int, with_vectors: bool) -> Iterator[Row]:
    rows = select(*_input_columns(with_vectors)).where(_IN_CORPUS).order_by(_POSITION)
    return chain.from_iterable(streamed(connection, rows, {"corpus": corpus_key}))


def with_ids(connection: Connection, corpus_key: int, ids: Sequence[str]) -> dict[str, Row]:
    rows = select(t.documents).where(_IN_CORPUS, t.documents.c.id.in_(bindparam("wanted", expanding=True)))
    return {row.id: row for row in connection.execute(rows, {"corpus": corpus_key, "wanted": ids})}


class AssignedDocuments:
    """A corpus as one model sees it."""

    def __init__(self, connection: Connection, corpus_key: int, fit_key: int, model_key: int | None = None) -> None:
        self._connection = connection
        self._scope = {"corpus": corpus_key, "fit": fit_key, "model": model_key}

    def with_id(self, document_id: str, only: Filter = EVERYTHING) -> Sequence[Row]:
        return self._all(_WHOLE.where(_HAS_ID), only, document=document_id)

    def snippets_at(self, positions: list[int]) -> dict[int, Row]:
        return {row.position: row for row in self._all(_SNIPPETS_BY_POSITION, wanted=positions)}

    def snippets_of(self, document_ids: list[str]) -> dict[str, Row]:
        return {row.id: row for row in self._all(_SNIPPETS_BY_ID, wanted=document_ids)}

    def named_at(self, positions: list[int]) -> dict[int, Row]:
        """As `snippets_at`, without reading the texts."""
        return {row.position: row for row in self._all(_NAMED_BY_POSITION, wanted=positions)}

    def ids(self, after: int, limit: int, only: Filter) -> Sequence[Row]:
        """Positions and ids."""
        return self._all(_following(after, _POSITION, t.documents.c.id).limit(limit), only)

    def in_order(self, after: int, limit: int, only: Filter = EVERYTHING) -> Sequence[Row]:
        return self._all(_following(after, *_WHOLE.selected_columns).limit(limit), only)

    def members(self, after: tuple[int, int], limit: int, only: Filter) -> Sequence[Row]:
        """Of the filter's cluster, the most typical first. `after` is a rank and a position."""
        assert only.members
        order = t.assignments.c.rank, t.assignments.c.position
        own = _joined(*_WHOLE.selected_columns, every_document=False).where(only.members.assigned)
        rest = replace(only, members=None)
        rows = self._all(own.where(tuple_(*order) > after).order_by(*order).limit(limit), rest)
        if len(rows) == limit:
            return rows
        moved = _WHOLE.where(only.members.moved, (after[1] if after[0] == MOVED_RANK else -1) < _POSITION)
        return [*rows, *self._all(moved.order_by(t.moved_documents.c.position).limit(limit - len(rows)), rest)]

    def unseen(self, after: int, limit: int, with_vectors: bool = False) -> Sequence[Row]:
        """Documents that were added or replaced since the fit last assigned any."""
        return self._all(_following(after, *_input_columns(with_vectors)).where(_UNSEEN).limit(limit))

    def texts(self, after: int, limit: int, only: Filter) -> Sequence[Row]:
        """Positions, ids and texts."""
        return self._all(_following(after, *t.documents.c["position", "id", "text"]).limit(limit), only)

    def all_inputs(self, only: Filter, with_vectors: bool) -> Iterator[Row]:
        return self._stream(_following(-1, *_input_columns(with_vectors)).where(only.condition(self._connection)))

    def openings(self, positions: list[int], characters: int) -> Sequence[Row]:
        """Positions, the texts' first characters, and `fits`."""
        opening = func.coalesce(func.substr(t.documents.c.text, 1, characters), "").label("text")
        rows = _joined(_POSITION, opening, t.assignments.c.fits).where(_POSITION.in_(positions))
        return self._all(rows.order_by(_POSITION))

    def assignments(self) -> Iterator[Row]:
        """The fields of an `Assignment`, then position and revision."""
        columns = *t.assignments.c[Assignment._fields], *t.documents.c["position", "revision"]
        return self._stream(_joined(*columns, every_document=False).order_by(_POSITION))

    def placements(self, only: Filter = EVERYTHING) -> Placements:
        component = func.coalesce(t.assignments.c.component, -1)
        # One text for each column is several times as fast as a row for each document.
        lists = (
            func.aggregate_strings(cast(each, Text), ",") for each in (_POSITION, t.documents.c.revision, component)
        )
        columns = [np.fromstring(text or "", np.int32, sep=",") for text in self._all(_joined(*lists), only)[0]]
        order = np.argsort(columns[0], kind="stable")
        return Placements(*(column[order] for column in columns))

    def labelled(self) -> Sequence[Row]:
        """Position, component or -1, and label, of the documents that the fit has seen."""
        columns = _POSITION, func.coalesce(t.assignments.c.component, -1), t.documents.c.label
        return self._all(_joined(*columns, every_document=False).where(t.documents.c.label.is_not(None)))

    def runners_up(self) -> Sequence[Row]:
        return self._all(self._counts(t.assignments.c.second, t.assignments.c.third))

    def by_label(self) -> Sequence[Row]:
        return self._all(self._counts(t.documents.c.label))

    def by_day(self, by: Breakdown, only: Filter) -> Sequence[Row]:
        """Component, `moved_to`, day, value and documents. Beyond the top ones, values are null."""
        day = func.date(t.documents.c.time, type_=Date) if by.day else cast(null(), Date)
        value = cast(null(), Text) if by.column is None else cell(self._connection, by.column)
        counts = self._counts(day.label("day"), value.label("value"), only=only)
        if by.column is None:
            return self._all(counts)
        # The database picks them, since a column may have as many values as there are documents.
        each = counts.cte().c
        by_code_point = each.value.collate("C") if self._connection.dialect.name == "postgresql" else each.value
        top = select(each.value).where(*[each.day.is_not(None)] * by.day).group_by(each.value).correlate(None)
        top = top.order_by(func.sum(each.documents).desc(), by_code_point).limit(by.top)
        kept = case((each.value.in_(top), each.value)).label("value")
        *groups, documents = select(*each["component", "moved_to", "day"], kept, each.documents).subquery().c
        return self._all(select(*groups, cast(func.sum(documents), Integer)).group_by(*groups))

    def _counts(self, *groups: Any, only: Filter = EVERYTHING) -> Select[*tuple[Any, ...]]:
        """`documents` for each `component`, `moved_to` and further group."""
        rows = _joined(t.assignments.c.component, _MOVED_TO, *groups).where(only.condition(self._connection)).subquery()
        return select(rows, func.count().label("documents")).group_by(*rows.c)

    def _stream(self, rows: Select[*tuple[Any, ...]]) -> Iterator[Row]:
        """Only in a snapshot."""
        return chain.from_iterable(streamed(self._connection, rows, self._scope))

    def _all(self, rows: Select[*tuple[Any, ...]], only: Filter = EVERYTHING, **values: Any) -> Sequence[Row]:
        if only != EVERYTHING:
            rows = rows.where(only.condition(self._connection))
        return self._connection.execute(rows, self._scope | values).all()


def _following(after: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    # Said of both tables, or a merge join would read the assignments from their start for every page.
    rows = _joined(*columns, on=_ITS_ASSIGNMENT & (t.assignments.c.position > after))
    return rows.where(after < _POSITION).order_by(_POSITION)
