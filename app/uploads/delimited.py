"""Reads CSV, TSV and plain text files into rows."""

from collections.abc import Iterator
from functools import partial

from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.layout import ONE_COLUMN, Dialect, Record, find_layout
from app.uploads.source import Flaw, Row, Table, TextFile, check_width

_EMPTY = Flaw("The row is empty.")
_REPEATED_HEADER = Flaw("The row repeats the header.")
_SHORT = Flaw("The row has fewer cells than the header, so its last columns are missing.", skipped=False)
_LONG = Flaw(
    "The row has more cells than the header; the extra ones are kept as numbered columns. "
    "If a text was split, enclose it in quotes.",
    skipped=False,
)


def read_delimited(file: TextFile, choice: ColumnChoice) -> tuple[Table, ReadReport]:
    dialect, header = find_layout(file, choice)
    report = ReadReport(format="csv", encoding=file.encoding, header_line=header[0] if header else None)
    if dialect.delimiter != ONE_COLUMN:
        report.delimiter = dialect.delimiter
    if dialect.delimiter == "\t":
        report.format = "tsv"
    elif report.delimiter is None and file.suffix == ".txt":
        report.format = "txt"
    if not header and choice.header_line is None and report.format != "txt":
        report.warnings.append("No header was found, so the first row is a document. If it is not, pass `header_line`.")
    _extend_columns(report.columns, header[1] if header else [] if report.delimiter else ["text"])
    return Table(partial(_read_rows, file, dialect, header, report.columns, len(report.columns))), report


def _read_rows(
    file: TextFile, dialect: Dialect, header: Record | None, columns: list[str], width: int
) -> Iterator[Row]:
    header_line, header_cells = header or (0, [])
    for line, cells in dialect.split(file.lines()):
        if not any(map(str.strip, cells)):
            yield line, _EMPTY
        elif line < header_line or (line == 1 and is_excel_hint(cells, dialect)):
            yield line, Flaw(f"The row is above the table: {' '.join(cells).strip()[:80]!r}.")
        elif cells == header_cells and (width > 1 or line == header_line):
            if line != header_line:
                yield line, _REPEATED_HEADER
        elif line != header_line:
            if len(cells) != width:
                if header:
                    cells = _mend(cells, width, dialect.delimiter)
                    if len(cells) != width:
                        yield line, _SHORT if len(cells) < width else _LONG
                _extend_columns(columns, [""] * (len(cells) - len(columns)))
            yield line, dict(zip(columns, cells, strict=False))


def is_excel_hint(cells: list[str], dialect: Dialect) -> bool:
    return dialect.delimiter.join(cells).lower() == f"sep={dialect.delimiter}"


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
    check_width(len(columns) + len(header_cells))
    names = [cell.strip() for cell in header_cells]
    for given in names:
        name = stem = given or f"column_{len(columns) + 1}"
        copy = 1
        while name in columns or (name != given and name in names):
            copy += 1
            name = f"{stem}_{copy}"
        columns.append(name)
