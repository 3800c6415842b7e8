"""Writes a table as an Excel workbook.

XlsxWriter and openpyxl take over ten seconds for 200,000 rows, and hand over nothing before the last. A sheet of plain
values is little XML, and one without an `<f>` element has no formula.
"""

import math
import pickle
import re
import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from app.exports import xlsx_parts
from app.exports.rows import Outlet, Rows, as_text

MOST_SHEET_ROWS = 1_048_576
# Past 2 GiB an entry needs Zip64, which not every spreadsheet program reads from a streamed file.
MOST_SHEET_BYTES = 1_500_000_000
LONGEST_CELL = 32_767
_PIECE = 16_000  # Characters, each of which Excel may count twice.
_CHUNK_BYTES = 2**20
# What XML cannot carry or would change, and an underscore that Excel would take for the start of such an escape.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def as_xlsx(table: Rows) -> Iterator[bytes]:
    outlet = Outlet()
    with tempfile.TemporaryFile() as overflow, ZipFile(outlet, "w", ZIP_DEFLATED, compresslevel=1) as package:
        book = _Book(package, overflow)
        for _ in book.add_sheets("clusters", table.header, chain.from_iterable(table.batches())):
            yield outlet.drain()
        if overflow.tell():
            for _ in book.add_sheets(xlsx_parts.LONG_TEXTS, ["sheet", "cell", "part", "text"], _replay(overflow)):
                yield outlet.drain()
        for name, content in xlsx_parts.around_sheets(book.sheets).items():
            package.writestr(name, content)
    yield outlet.drain()


class _Book:
    def __init__(self, package: ZipFile, overflow: IO[bytes]) -> None:
        self.sheets: list[str] = []
        self._package = package
        self._overflow = overflow

    def add_sheets(self, name: str, header: list[str], rows: Iterator[list[Any]]) -> Iterator[None]:
        """As many as the rows need. Pauses whenever there is something to send."""
        letters = [_column_letters(column) for column in range(len(header))]
        cells, count = next(rows, None), 0
        while cells is not None or not count:
            count += 1
            self.sheets.append(name if count == 1 else f"{name} {count}")
            with self._package.open(xlsx_parts.sheet_path(len(self.sheets)), "w") as sheet:
                lines = [xlsx_parts.sheet_start(header), self._row(1, letters, header, xlsx_parts.HEADER_STYLE)]
                number, waiting, written = 1, 0, 0
                while cells is not None and number < MOST_SHEET_ROWS and written < MOST_SHEET_BYTES:
                    number += 1
                    lines.append(self._row(number, letters, cells))
                    waiting += len(lines[-1])
                    if waiting > _CHUNK_BYTES:
                        written += sheet.write("".join(lines).encode())
                        lines, waiting = [], 0
                        yield
                    cells = next(rows, None)
                sheet.write("".join([*lines, xlsx_parts.SHEET_END]).encode())

    def _row(self, number: int, letters: list[str], cells: list[Any], style: str = xlsx_parts.TEXT_STYLE) -> str:
        row = str(number)
        parts = [f'<row r="{row}">']
        for letter, cell in zip(letters, cells, strict=True):
            if type(cell) is not str:
                if cell is None:
                    continue
                if type(cell) is bool:
                    parts.append(f'<c r="{letter}{row}" t="b"><v>{cell:d}</v></c>')
                    continue
                if _is_exact_number(cell):
                    parts.append(f'<c r="{letter}{row}"><v>{cell}</v></c>')
                    continue
                cell = as_text(cell)
            if len(cell) > _PIECE:
                cell = self._fitted(cell, letter + row)
            if not cell.isprintable() or "_x" in cell:
                cell = _NEEDS_ESCAPE.sub(_escape, cell)
            cell = cell.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            parts.append(
                f'<c r="{letter}{row}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{cell}</t></is></c>'
            )
        parts.append("</row>")
        return "".join(parts)

    def _fitted(self, text: str, reference: str) -> str:
        """The text if a cell can hold it. Otherwise its start, and the rest is set aside."""
        if len(text.encode("utf-16-le", "surrogatepass")) <= 2 * LONGEST_CELL:
            return text
        for part, start in enumerate(range(_PIECE, len(text), _PIECE), 2):
            pickle.dump([self.sheets[-1], reference, part, text[start : start + _PIECE]], self._overflow)
        return text[:_PIECE] + xlsx_parts.CONTINUED


def _is_exact_number(cell: Any) -> bool:
    """Excel keeps 15 digits. That rounds a measurement harmlessly, but would turn a long id into another."""
    return (type(cell) is float and math.isfinite(cell)) or (type(cell) is int and abs(cell) < 10**15)


def _escape(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _replay(overflow: IO[bytes]) -> Iterator[list[Any]]:
    end = overflow.tell()
    overflow.seek(0)
    while overflow.tell() < end:
        yield pickle.load(overflow)
