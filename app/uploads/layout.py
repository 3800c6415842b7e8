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
from app.uploads.decisions import ColumnChoice
from app.uploads.header import NUMBER_OR_DATE, Clues, Record, TopRows
from app.uploads.source import SAMPLE_ROWS, TextFile

# The default is 128 KB. Some limit must stay, or a quote that never closes takes the whole file into memory.
csv.field_size_limit(32_000_000)

# The csv module needs a delimiter even for one column; the unit separator is one that texts do not use.
ONE_COLUMN = "\x1f"
_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\r\n])"?[,;\s]*', re.IGNORECASE)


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


def find_layout(file: TextFile, choice: ColumnChoice, clues: Clues) -> Layout:
    head = list(islice(file.lines(), SAMPLE_ROWS + (choice.header_line or 0)))
    delimiter = {"tab": "\t", "\\t": "\t", "none": ONE_COLUMN}.get(choice.delimiter or "", choice.delimiter)
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        raise ProblemError("unreadable_file", f"{delimiter!r} cannot be a delimiter. Pass one character, tab or none.")
    first_line = 1
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter, head[0], first_line = delimiter or hint[1], "\n", 2

    def sample(delimiter: str) -> _Sample:
        return _Sample(Dialect(delimiter, quoted=choice.quoted is not False), head, clues)

    if delimiter or choice.format == "tsv":
        best = sample(delimiter or "\t")
    elif file.suffix == ".txt" and not choice.header_line:
        # It is a table only if its first line says so, as in a spreadsheet's "Unicode text".
        best = max(map(sample, _DELIMITERS), key=_Sample.count_first_names)
        if best.count_first_names() < 2 or choice.format == "txt":
            return Layout(Dialect(ONE_COLUMN, quoted=bool(choice.quoted)), [], first_line)
    else:
        tables = filter(_Sample.is_table, map(sample, _DELIMITERS))
        best = max(tables, key=_Sample.rank, default=None) or sample(ONE_COLUMN)

    first_line, header = best.find_header(is_one_column=best.dialect.delimiter == ONE_COLUMN) or (first_line, [])
    dialect = replace(best.dialect, spaced=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]))
    if choice.quoted is None and _has_stray_quotes(file, dialect, first_line):
        dialect = replace(dialect, quoted=False)
    if header:
        _, header = next(dialect.split(head[first_line - 1 :], strict=False))
    return Layout(dialect, header, first_line)


class _Sample(TopRows):
    """The first records of a file, split at one delimiter."""

    def __init__(self, dialect: Dialect, head: list[str], clues: Clues) -> None:
        super().__init__(dialect.split(head, strict=False), clues)
        self.dialect = dialect

    def rank(self) -> tuple[bool, float, int]:
        """Highest for the right delimiter: a familiar header, then rows of one width, then more columns."""
        width, count = Counter(len(cells) for cells in self.rows if len(cells) > 1).most_common(1)[0]
        return bool(self.named_header), count / len(self.rows), width

    def is_table(self) -> bool:
        split_rows = [cells for cells in self.rows if len(cells) > 1]
        if not split_rows or self.named_header:
            return bool(split_rows)
        if self.count_first_names() and not self.count_values(self.rows[0]):
            return len(self.rows[0]) > 1
        # In a sentence, a space follows the comma or semicolon.
        spaced = [cell.startswith(" ") for cells in split_rows for cell in cells[1:]]
        is_prose = self.dialect.delimiter in ",;" and sum(spaced) > 0.8 * len(spaced)
        has_numbers = any(all(map(NUMBER_OR_DATE.fullmatch, column)) for column in zip(*split_rows[1:], strict=False))
        _, share_of_one_width, _ = self.rank()
        return len(split_rows) > 0.7 * len(self.rows) and (has_numbers or (share_of_one_width > 0.5 and not is_prose))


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
