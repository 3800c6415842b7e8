"""Reads CSV, TSV and plain text files into rows."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.grid import above_the_table, name_cells, start_columns, trimmed
from app.uploads.header import Clues
from app.uploads.layout import ONE_COLUMN, Layout, find_layout
from app.uploads.source import Row, Table, TextFile


def read_delimited(file: TextFile, choice: ColumnChoice, clues: Clues) -> tuple[Table, ReadReport]:
    layout = find_layout(file, choice, clues)
    delimiter = None if layout.dialect.delimiter == ONE_COLUMN else layout.dialect.delimiter
    report = ReadReport(
        format="tsv" if delimiter == "\t" else "txt" if not delimiter and file.suffix == ".txt" else "csv",
        encoding=file.encoding,
        delimiter=delimiter,
        quoted=layout.dialect.quoted,
    )
    start_columns(report, layout.header, layout.first_line, clues, is_one_column=not delimiter)
    return Table(partial(_read_rows, file, layout, report.columns)), report


def _read_rows(file: TextFile, layout: Layout, columns: list[str]) -> Iterator[Row]:
    lines = file.lines()
    yield from enumerate(map(above_the_table, islice(lines, layout.first_line - 1)), 1)
    records = islice(layout.dialect.split(lines, first_line=layout.first_line), 1 if layout.header else 0, None)
    mend = partial(_mend, width=len(layout.header), delimiter=layout.dialect.delimiter)
    yield from name_cells(records, layout.header, columns, mend)


def _mend(cells: list[str], width: int, delimiter: str) -> list[str]:
    """Undoes the two slips that make a row too long: a delimiter at its end, and a sentence typed without quotes."""
    cells = trimmed(cells, width)
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.startswith(" "):
            joined[-1] += delimiter + cell
        else:
            joined.append(cell)
    return joined if len(joined) == width else cells
