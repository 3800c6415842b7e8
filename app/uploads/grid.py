"""Turns the records of a delimited file or a sheet into rows with named cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from app.uploads.decisions import ReadReport
from app.uploads.header import Clues, Record, TopRows
from app.uploads.source import EMPTY_ROW, SAMPLE_ROWS, Flaw, Row, Table, check_columns

_REPEATED_HEADER = Flaw("The row repeats the header.")
_SHORT = Flaw("The row has fewer cells than the header, so its last columns are missing.", skipped=False)
_LONG = Flaw(
    "The row has more cells than the header; the extra ones are kept as numbered columns. "
    "If a text was split, enclose it in quotes.",
    skipped=False,
)


def read_grid(records: Callable[[], Iterator[Record]], clues: Clues, report: ReadReport) -> Table:
    """For a sheet, whose records all have the width of the widest."""
    top = [(number, trimmed(cells)) for number, cells in islice(records(), SAMPLE_ROWS + (clues.line or 0))]
    is_one_column = all(len(cells) <= 1 for _, cells in top)
    first, header = TopRows(top, clues).find_header(is_one_column=is_one_column) or (0, [])
    start_columns(report, header, first, clues, is_one_column=is_one_column)
    columns = report.columns

    def rows() -> Iterator[Row]:
        rest = records()
        for number, cells in islice(rest, first):
            if number < first:
                yield number, above_the_table(" ".join(cells))
        yield from name_cells(rest, header, columns, lambda cells: trimmed(cells, len(header)))

    return Table(rows)


def start_columns(report: ReadReport, header: list[str], line: int, clues: Clues, *, is_one_column: bool) -> None:
    report.header_line = line if header else None
    if not header and clues.line is None and not clues.is_unlikely and report.format != "txt":
        report.warnings.append("No header was found, so the first row is a document. If it is not, pass `header_line`.")
    extend_columns(report.columns, header or (["text"] if is_one_column else []))


def above_the_table(title: str) -> Flaw:
    return Flaw(f"The row is above the table: {title.strip()[:80]!r}.") if title.strip() else EMPTY_ROW


def name_cells(
    records: Iterable[Record], header: list[str], columns: list[str], mend: Callable[[list[str]], list[str]]
) -> Iterator[Row]:
    """Adds to `columns` where a row is wider than any before it. `mend` gets the rows that do not fit the header."""
    width = len(header)
    for line, cells in records:
        if not any(map(str.strip, cells)):
            yield line, EMPTY_ROW
            continue
        if width and len(cells) != width:
            cells = mend(cells)
            if len(cells) != width:
                yield line, _SHORT if len(cells) < width else _LONG
        if width > 1 and cells == header:
            yield line, _REPEATED_HEADER
            continue
        if len(cells) > len(columns):
            extend_columns(columns, [""] * (len(cells) - len(columns)))
        yield line, dict(zip(columns, cells, strict=False))


def trimmed(cells: list[str], width: int = 0) -> list[str]:
    """Without the blank cells at its end, beyond `width`."""
    end = len(cells)
    while end > width and not cells[end - 1]:
        end -= 1
    return cells[:end]


def extend_columns(columns: list[str], header_cells: list[str]) -> None:
    """Gives blank and repeated names distinct ones, so that no cell hides another."""
    check_columns([*columns, *header_cells])
    names = [cell.strip() for cell in header_cells]
    used, reserved = set(columns), set(names)
    copies: dict[str, int] = {}
    for given in names:
        name = stem = given or f"column_{len(columns) + 1}"
        while name in used or (name != given and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        used.add(name)
        columns.append(name)
