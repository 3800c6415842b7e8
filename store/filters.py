"""Which of a corpus's documents a request is about, alike on SQLite and Postgres."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    and_,
    bindparam,
    case,
    cast,
    exists,
    false,
    func,
    or_,
    select,
    true,
)

from store import tables as t

# Older releases of SQLite cannot parse calls that are nested much deeper.
_MOST_CASED_LETTERS = 20
_ODD_CASES = {"İ": "i", "ς": "σ"}
FITS = func.coalesce(t.assignments.c.fits, false()) | t.moved_documents.c.cluster.is_not(None)
"""A document that was moved fits where the user put it."""


@dataclass(frozen=True)
class Members:
    """A cluster's documents: those of its components, and those moved to it."""

    cluster: int
    components: tuple[int, ...]

    @property
    def assigned(self) -> ColumnElement[bool]:
        # Postgres would take a null in the outer join to be rare, and sort a whole cluster for each page.
        move = t.moved_documents.alias()
        is_moved = exists().where(move.c.model_key == bindparam("model"), move.c.position == t.documents.c.position)
        return t.assignments.c.component.in_(self.components) & ~is_moved

    @property
    def moved(self) -> ColumnElement[bool]:
        return t.moved_documents.c.cluster == self.cluster


@dataclass(frozen=True)
class Filter:
    members: Members | None = None
    since: datetime | None = None
    before: datetime | None = None
    values: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Columns, each with the values that it may have."""
    keywords: tuple[str, ...] = ()
    fits: bool | None = None

    def condition(self, connection: Connection) -> ColumnElement[bool]:
        parts = [cell(connection, column).in_(values) for column, values in self.values]
        conditions: list[ColumnElement[bool]] = [*parts, *map(_mentions, self.keywords)]
        if self.members:
            conditions.append(self.members.assigned | self.members.moved)
        if self.since:
            conditions.append(t.documents.c.time >= self.since)
        if self.before:
            conditions.append(t.documents.c.time < self.before)
        if self.fits is not None:
            conditions.append(FITS if self.fits else ~FITS)
        return and_(true(), *conditions)


EVERYTHING = Filter()


@dataclass(frozen=True)
class Breakdown:
    """What documents are counted by, beside their cluster."""

    day: bool = True
    column: str | None = None
    top: int = 0
    """How many of the column's commonest values are kept apart."""


def cell(connection: Connection, column: str) -> ColumnElement[str]:
    """A column of the user's as text, and empty where a document lacks it."""
    value: ColumnElement[Any]
    if connection.dialect.name == "sqlite":
        # SQLite's paths cannot name every key.
        entries = func.json_each(t.documents.c.metadata).table_valued("key", "value", "type")
        written = case(
            (entries.c.type.in_(["true", "false"]), entries.c.type),
            # SQLite rounds these, and spells them in its own way. A whole number beyond 64 bits is one too.
            (func.typeof(entries.c.value) == "real", func.json_as_stored(t.documents.c.metadata, column)),
            else_=cast(entries.c.value, Text),
        )
        value = select(written).where(entries.c.key == column).correlate(t.documents).scalar_subquery()
    else:
        value = t.documents.c.metadata[column].as_string()
    return func.coalesce(value, *[t.documents.c.label] * (column == "label"), "", type_=Text)


def _mentions(keyword: str) -> ColumnElement[bool]:
    """In any case, composed or not. SQLite, and Postgres in some locales, know the case of ASCII letters alone."""
    found = []
    for form in {unicodedata.normalize(name, keyword) for name in ("NFC", "NFD")}:
        folded = "".join(map(_folded, form))
        variants = {each for letter in folded for each in (letter.upper(), *_ODD_CASES) if len(each) == 1}
        needed = [] if form.isascii() else sorted(each for each in variants - {*folded} if _folded(each) in folded)
        text: ColumnElement[str] = t.documents.c.text
        for letter in [each for each in needed if not each.isascii()][:_MOST_CASED_LETTERS]:
            text = func.replace(text, letter, _folded(letter), type_=Text)
        found.append(func.lower(text, type_=Text).contains(folded, autoescape=True))
    return or_(*found)


def _folded(letter: str) -> str:
    return _ODD_CASES.get(letter, letter.lower())
