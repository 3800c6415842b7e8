"""Reads CSV, TSV and plain text files into rows."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.layout import ONE_COLUMN, Layout, find_layout
from app.uploads.source import EMPTY_ROW, Flaw, Row, Table, TextFile, check_columns

_REPEATED_HEADER = Flaw("The row repeats the header.")
_SHORT = Flaw("The row has fewer cells than the header, so its last columns are missing.", skipped=False)
_LONG = Flaw(
    "The row has more cells than the header; the extra ones are kept as numbered columns. "
    "If a text was split, enclose it in quotes.",
    skipped=False,
)


def read_delimited(file: TextFile, choice: ColumnChoice) -> tuple[Table, ReadReport]:
    layout = find_layout(file, choice)
    delimiter = None if layout.dialect.delimiter == ONE_COLUMN else layout.dialect.delimiter
    report = ReadReport(
        format="tsv" if delimiter == "\t" else "txt" if not delimiter and file.suffix == ".txt" else "csv",
        encoding=file.encoding,
        delimiter=delimiter,
        header_line=layout.first_line if layout.header else None,
    )
    if not layout.header and choice.header_line is None and report.format != "txt":
        report.warnings.append("No header was found, so the first row is a document. If it is not, pass `header_line`.")
    _extend_columns(report.columns, layout.header or ([] if delimiter else ["text"]))
    return Table(partial(_read_rows, file, layout, report.columns)), report


def _read_rows(file: TextFile, layout: Layout, columns: list[str]) -> Iterator[Row]:
    """Adds to `columns` where a row is wider than any before it."""
    lines = file.lines()
    for line, title in enumerate(islice(lines, layout.first_line - 1), 1):
        yield line, Flaw(f"The row is above the table: {title.strip()[:80]!r}.") if title.strip() else EMPTY_ROW
    records = layout.dialect.split(lines, first_line=layout.first_line)
    width = len(layout.header)
    for line, cells in islice(records, 1 if layout.header else 0, None):
        if not any(map(str.strip, cells)):
            yield line, EMPTY_ROW
        elif width > 1 and cells == layout.header:
            yield line, _REPEATED_HEADER
        else:
            if width and len(cells) != width:
                cells = _mend(cells, width, layout.dialect.delimiter)
                if len(cells) != width:
                    yield line, _SHORT if len(cells) < width else _LONG
            if len(cells) > len(columns):
                _extend_columns(columns, [""] * (len(cells) - len(columns)))
            yield line, dict(zip(columns, cells, strict=False))


def _mend(cells: list[str], width: int, delimiter: str) -> list[str]:
    """Undoes the two slips that make a row too long: a delimiter at its end, and a sentence typed without quotes."""
    while len(cells) > width and not cells[-1]:
        cells.pop()
    joined = cells[:1]
    for cell in cells[1:]:
        if cell.startswith(" "):
            joined[-1] += delimiter + cell
        else:
            joined.append(cell)
    return joined if len(joined) == width else cells


def _extend_columns(columns: list[str], header_cells: list[str]) -> None:
    """Gives blank and repeated names distinct ones, so that no cell hides another."""
    check_columns([*columns, *header_cells])
    names = [cell.strip() for cell in header_cells]
    for given in names:
        name = stem = given or f"column_{len(columns) + 1}"
        copy = 1
        while name in columns or (name != given and name in names):
            copy += 1
            name = f"{stem}_{copy}"
        columns.append(name)
