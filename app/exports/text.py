"""Writes a table as CSV or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from app.exports.rows import Rows, as_text

# Spreadsheets skip leading white space before they look for a formula.
# A cell that has our quote already gets another, so that taking one off always gives the cell back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)*")


def as_jsonl(table: Rows) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in table.batches():
        lines = "".join([encode(dict(zip(table.header, cells, strict=True))) + "\n" for cells in batch])
        # JSON allows these in a string, but many readers of lines would break there.
        for character in "\x85\u2028\u2029":
            lines = lines.replace(character, f"\\u{ord(character):04x}")
        yield lines.encode()


def as_csv(table: Rows) -> Iterator[bytes]:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    yield _csv_lines([table.header]).encode("utf-8-sig")
    for batch in table.batches():
        yield _csv_lines(batch).encode()


def unguarded(cell: str) -> str:
    """A cell of an exported CSV file as it was, without the quote that kept it from running."""
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _looks_like_formula(cell: str) -> bool:
    return _FORMULA.match(cell) is not None and not _NUMBER.fullmatch(cell)


def _csv_lines(rows: Iterable[list[Any]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_csv_cell, cells) for cells in rows)
    return lines.getvalue()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _looks_like_formula(value) else value
    return as_text(value) if isinstance(value, bool | dict | list) else value
