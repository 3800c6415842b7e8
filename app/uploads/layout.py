"""Works out from a delimited file's first lines what separates its cells and which line is its header.

`csv.Sniffer` is of no use here: it splits a single column of prose at its commas, and knows no title rows.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from app.problems import ProblemError
from app.uploads import names
from app.uploads.decisions import ColumnChoice
from app.uploads.source import SAMPLE_ROWS, TextFile

# The default is 128 KB. Some limit must stay, or a quote that never closes takes the whole file into memory.
csv.field_size_limit(32_000_000)

# The csv module needs a delimiter even for one column; the unit separator is one that texts do not use.
ONE_COLUMN = "\x1f"
_DELIMITERS = "\t,;|"
_HEADER_WITHIN_ROWS = 20
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\r\n])"?[,;\s]*', re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\WTZ]*")
# A survey's header is made of questions, so they do not count.
_SENTENCE = re.compile(r"(?:\S+ ){4}[^?:]*$")

Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    spaced: bool = False
    """A space follows every delimiter."""

    def split(self, lines: Iterable[str], *, first_line: int = 1, strict: bool = True) -> Iterator[Record]:
        """Each record's cells, with the line on which it starts."""
        quote = '"' if self.quoted else None
        reader = csv.reader(
            lines, delimiter=self.delimiter, quotechar=quote, skipinitialspace=self.spaced, strict=strict
        )
        line = first_line
        try:
            for cells in reader:
                yield line, [ONE_COLUMN.join(cells)] if self.delimiter == ONE_COLUMN else cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise ProblemError(
                "unreadable_file",
                f"A cell in the row on line {line} opens with a quote and does not end with one ({error}). Close it "
                'and write each quote inside it as "", or pass quoted=false if quotes are ordinary characters here.',
            ) from error


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: list[str]
    """Empty if there is none."""
    first_line: int
    """The line of the header or, without one, of the first row."""


def find_layout(file: TextFile, choice: ColumnChoice) -> Layout:
    head = list(islice(file.lines(), SAMPLE_ROWS + (choice.header_line or 0)))
    delimiter = {"tab": "\t", "\\t": "\t", "none": ONE_COLUMN}.get(choice.delimiter or "", choice.delimiter)
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        raise ProblemError("unreadable_file", f"{delimiter!r} cannot be a delimiter. Pass one character, tab or none.")
    first_line = 1
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, head[0], first_line = delimiter or hint[1], "\n", 2

    def sample(delimiter: str) -> _Sample:
        return _Sample(Dialect(delimiter, quoted=choice.quoted is not False), head, choice)

    if delimiter:
        best = sample(delimiter)
    elif file.suffix == ".txt" and not choice.header_line:
        # It is a table only if its first line says so, as in a spreadsheet's "Unicode text".
        best = max(map(sample, _DELIMITERS), key=_Sample.count_first_names)
        if best.count_first_names() < 2:
            return Layout(Dialect(ONE_COLUMN, quoted=bool(choice.quoted)), [], first_line)
    else:
        tables = filter(_Sample.is_table, map(sample, _DELIMITERS))
        best = max(tables, key=_Sample.rank, default=None) or sample(ONE_COLUMN)

    first_line, header = best.find_header() or (first_line, [])
    dialect = replace(best.dialect, spaced=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]))
    if choice.quoted is None and _has_stray_quotes(file, dialect, first_line):
        dialect = replace(dialect, quoted=False)
    if header:
        _, header = next(dialect.split(head[first_line - 1 :], strict=False))
    return Layout(dialect, header, first_line)


class _Sample:
    """The first records of a file, split at one delimiter."""

    def __init__(self, dialect: Dialect, head: list[str], choice: ColumnChoice) -> None:
        self.dialect = dialect
        self._choice = choice
        self._records = [record for record in dialect.split(head, strict=False) if _filled(record[1])]
        self._rows = [cells for _, cells in self._records]
        self._named_header = max(
            (record for record in self._records[:_HEADER_WITHIN_ROWS] if self._is_named_header(record[1])),
            key=lambda record: self._count_names(record[1]),
            default=None,
        )

    def count_first_names(self) -> int:
        return self._count_names(self._rows[0]) if self._rows else 0

    def rank(self) -> tuple[bool, float, int]:
        """Highest for the right delimiter: a familiar header, then rows of one width, then more columns."""
        width, count = Counter(len(cells) for cells in self._rows if len(cells) > 1).most_common(1)[0]
        return bool(self._named_header), count / len(self._rows), width

    def is_table(self) -> bool:
        split_rows = [cells for cells in self._rows if len(cells) > 1]
        if not split_rows or self._named_header:
            return bool(split_rows)
        if self.count_first_names() and not self._count_values(self._rows[0]):
            return len(self._rows[0]) > 1
        # In a sentence, a space follows the comma or semicolon.
        spaced = [cell.startswith(" ") for cells in split_rows for cell in cells[1:]]
        is_prose = self.dialect.delimiter in ",;" and sum(spaced) > 0.8 * len(spaced)
        has_numbers = any(all(map(_NUMBER_OR_DATE.fullmatch, column)) for column in zip(*split_rows[1:], strict=False))
        _, share_of_one_width, _ = self.rank()
        return len(split_rows) > 0.7 * len(self._rows) and (has_numbers or (share_of_one_width > 0.5 and not is_prose))

    def find_header(self) -> Record | None:
        if self._choice.header_line is not None:
            header = next((record for record in self._records if record[0] == self._choice.header_line), None)
            if self._choice.header_line and not header:
                raise ProblemError(
                    "unreadable_file", f"No row starts on line {self._choice.header_line}. Correct `header_line`."
                )
            return header
        top = self._records[:_HEADER_WITHIN_ROWS]
        if self.dialect.delimiter == ONE_COLUMN:
            # A short text looks like any name, and a header among the documents does less harm than a lost document.
            return next((record for record in top[:2] if self._count_names(record[1])), None)
        if self._named_header:
            return self._named_header
        # Titles and export details fill fewer cells than the table does.
        usual = Counter(map(_filled, self._rows)).most_common(1)[0][0] if top else 0
        for line, cells in top:
            known, values = self._count_names(cells), self._count_values(cells)
            if _filled(cells) > usual / 2 or (known > values and any(cells[1:])):
                is_header = known > values or not (values or any(map(_SENTENCE.match, cells)))
                return (line, cells) if is_header else None
        return None

    def _is_named_header(self, cells: list[str]) -> bool:
        """Whether the row has two familiar names. Below the first row they may be values, or words of a sentence."""
        if cells is self._rows[0]:
            return self._count_names(cells) >= 2
        unspaced = [cell for cell in cells if not cell.startswith(" ")]
        return (
            self._count_names(unspaced) >= 2 and not self._count_values(cells) and not any(map(_SENTENCE.match, cells))
        )

    def _count_names(self, cells: list[str]) -> int:
        choice = self._choice
        chosen = [
            name for name in (*choice.text_column, choice.id_column, choice.label_column, choice.time_column) if name
        ]
        distinct = {cell.strip() for cell in cells}
        return sum(names.is_named(names.KNOWN, cell) or bool(names.find_column(cell, chosen)) for cell in distinct)

    def _count_values(self, cells: list[str]) -> int:
        """How many cells look like data: a number, a date, or a value that recurs below."""
        others = [row for row in self._rows if row != cells]
        return sum(
            bool(_NUMBER_OR_DATE.fullmatch(cell)) or any(row[index : index + 1] == [cell] for row in others)
            for index, cell in enumerate(cells)
            if cell.strip()
        )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_stray_quotes(file: TextFile, dialect: Dialect, first_line: int) -> bool:
    """Tab-separated and one-column files are written both with and without quoting, so the whole file decides."""
    if dialect.delimiter not in ("\t", ONE_COLUMN) or not any('"' in line for line in file.lines()):
        return False

    def lines() -> Iterator[str]:
        return filter(str.strip, islice(file.lines(), first_line - 1, None))

    tab_counts = Counter(line.count("\t") for line in lines())
    each_line_is_a_row = dialect.delimiter == "\t" and len(tab_counts) == 1
    try:
        row_tab_counts = Counter(len(cells) - 1 for _, cells in dialect.split(lines()))
    except ProblemError:
        return each_line_is_a_row or dialect.delimiter == ONE_COLUMN
    # Quotes that join whole rows are stray; those that join the parts of wider rows are not.
    return each_line_is_a_row and row_tab_counts.total() < tab_counts.total() and min(row_tab_counts) <= min(tab_counts)
