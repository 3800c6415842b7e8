"""Writes a table as CSV or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from app.exports.rows import Rows

# Spreadsheets skip leading white space before they look for a formula.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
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


def _csv_lines(rows: Iterable[list[Any]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_csv_cell, cells) for cells in rows)
    return lines.getvalue()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
