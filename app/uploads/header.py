"""Works out which of a table's first rows is its header."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from app.problems import ProblemError
from app.uploads import names
from app.uploads.decisions import ColumnChoice, ReadReport

_HEADER_WITHIN_ROWS = 20
NUMBER_OR_DATE = re.compile(r"\W*\d[\d\WTZ]*")
# A survey's header is made of questions, so they do not count.
_SENTENCE = re.compile(r"(?:\S+ ){4}[^?:]*$")

Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Clues:
    """What is known of the header before the file is read."""

    line: int | None
    names: frozenset[str]
    is_unlikely: bool

    @classmethod
    def of(cls, choice: ColumnChoice, earlier: ReadReport | None) -> Self:
        chosen = (*choice.text_column, choice.id_column, choice.label_column, choice.time_column)
        expected = filter(None, (*chosen, *(earlier.columns if earlier else ())))
        # Without a header, a table's columns are numbered.
        had_none = earlier is not None and not earlier.header_line and earlier.columns[:1] == ["column_1"]
        return cls(choice.header_line, frozenset(map(names.folded, expected)), had_none)


class TopRows:
    """The first records of a table."""

    def __init__(self, records: Iterable[Record], clues: Clues) -> None:
        self._clues = clues
        self._records = [record for record in records if _filled(record[1])]
        self.rows = [cells for _, cells in self._records]
        self.named_header = max(
            (record for record in self._records[:_HEADER_WITHIN_ROWS] if self._is_named_header(record[1])),
            key=lambda record: self._count_names(record[1]),
            default=None,
        )

    def count_first_names(self) -> int:
        return self._count_names(self.rows[0]) if self.rows else 0

    def find_header(self, *, is_one_column: bool) -> Record | None:
        if self._clues.line is not None:
            header = next((record for record in self._records if record[0] == self._clues.line), None)
            if self._clues.line and not header:
                raise ProblemError(
                    "unreadable_file", f"No row starts on line {self._clues.line}. Correct `header_line`."
                )
            return header
        top = self._records[:_HEADER_WITHIN_ROWS]
        if is_one_column:
            # A short text looks like any name, and a header among the documents does less harm than a lost document.
            return next((record for record in top[:2] if self._count_names(record[1])), None)
        if self.named_header or self._clues.is_unlikely:
            return self.named_header
        # Titles and export details fill fewer cells than the table does.
        usual = Counter(map(_filled, self.rows)).most_common(1)[0][0] if top else 0
        for line, cells in top:
            known, values = self._count_names(cells), self.count_values(cells)
            if _filled(cells) > usual / 2 or (known > values and any(cells[1:])):
                is_header = known > values or not (values or any(map(_SENTENCE.match, cells)))
                return (line, cells) if is_header else None
        return None

    def _is_named_header(self, cells: list[str]) -> bool:
        """Whether the row has two familiar names. Below the first row they may be values, or words of a sentence."""
        if cells is self.rows[0]:
            return self._count_names(cells) >= 2
        unspaced = [cell for cell in cells if not cell.startswith(" ")]
        return (
            self._count_names(unspaced) >= 2 and not self.count_values(cells) and not any(map(_SENTENCE.match, cells))
        )

    def _count_names(self, cells: list[str]) -> int:
        distinct = {cell.strip() for cell in cells}
        return sum(names.is_named(names.KNOWN, cell) or names.folded(cell) in self._clues.names for cell in distinct)

    def count_values(self, cells: list[str]) -> int:
        """How many cells look like data: a number, a date, or a value that recurs below."""
        others = [row for row in self.rows if row != cells]
        return sum(
            bool(NUMBER_OR_DATE.fullmatch(cell)) or any(row[index : index + 1] == [cell] for row in others)
            for index, cell in enumerate(cells)
            if cell.strip()
        )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
