"""A workbook's cells, as the strings that the sheet would have as CSV."""

from collections.abc import Iterator
from datetime import date, time
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from app.exports.xlsx_parts import LONG_TEXTS
from app.uploads.names import folded

_BATCH_ROWS = 500


def read(path: str, wanted: str | None) -> Iterator[Any]:
    """Reads the sheet called `wanted` or, where there is none, the one that seems to hold the documents."""
    with _open(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        alike = [name for name in names if wanted and folded(name) == folded(wanted)]
        visible = [
            sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible and sheet.name != LONG_TEXTS
        ]
        sheet = _load(book, _main_sheet(book, alike or visible or names))
    yield {"sheet": sheet.name, "sheets": names}
    rows = sheet.iter_rows() if sheet.height else iter(())
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield [[cell if type(cell) is str else _as_text(cell) for cell in cells] for cells in batch]


def _open(path: str) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_path(path)
    except CalamineError:
        # An encrypted XLSX file has the container of the old format, with the workbook as one stream in it.
        if "EncryptedPackage".encode("utf-16-le") in Path(path).read_bytes():
            raise PasswordError from None
        raise


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _main_sheet(book: CalamineWorkbook, names: list[str]) -> str:
    """The first with at least half as much text as any other, which passes over a cover or a summary."""
    if len(names) == 1:
        return names[0]
    sizes = [_estimate_characters(_load(book, name)) for name in names]
    return next(name for name, size in zip(names, sizes, strict=True) if 2 * size >= max(sizes))


def _estimate_characters(sheet: CalamineSheet) -> float:
    top = sheet.to_python(nrows=100)
    return sum(len(cell) for cells in top for cell in cells if isinstance(cell, str)) * sheet.height / max(len(top), 1)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        # Every number is stored as a float, and shown to 15 digits.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
