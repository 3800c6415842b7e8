"""Reads JSON Lines and JSON files into rows."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from pydantic_core import from_json

from app.problems import ProblemError
from app.uploads.decisions import ReadReport
from app.uploads.source import EMPTY_ROW, Cells, Row, Table, TextFile

# Unlike JSON Lines, a single JSON value is parsed whole.
MAX_JSON_CHARACTERS = 50_000_000
_TWO_WORDS = re.compile(r"[^\W\d]\W* [^\W\d]")
_MOST_REPLIES = 10
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_PROSE_SUFFIXES = (".txt", ".csv", ".tsv")


def is_json(file: TextFile) -> bool:
    start = "".join(_first_lines(file)[:1])
    if file.suffix in _PROSE_SUFFIXES and not start.endswith(tuple("{[]},")):
        return False
    return file.suffix in (".json", *_LINES_SUFFIXES) or start in ("[", "{") or start.startswith(('{"', '[{"', '["'))


def read_json(file: TextFile) -> tuple[Table, ReadReport]:
    if _has_a_value_on_each_line(file):
        return Table(partial(_read_lines, file)), ReadReport(format="jsonl", encoding=file.encoding)
    report = ReadReport(format="json", encoding=file.encoding)
    items = _items(_parse(_read_whole(file), first_line=1), report)
    return Table(lambda: ((row, _as_cells(item, "Item", row)) for row, item in enumerate(items, 1))), report


def _items(value: Any, report: ReadReport) -> list[Any]:
    """The rows of an array, a request's body, another service's answer or a pandas frame. Anything else is one row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("documents"), list):
        if others := [key for key in value if key != "documents"]:
            report.warnings.append(f"Only `documents` is read from a file. Pass {others[:10]} as form fields.")
        return list(value["documents"])
    tables = [key for key, items in value.items() if isinstance(items, list) and items and isinstance(items[0], dict)]
    if len(tables) == 1 and not _is_one_document(value, len(value[tables[0]])):
        report.warnings.append(f"The items of {tables[0]!r:.60} are read as the documents.")
        return list(value[tables[0]])
    first: Any = next(iter(value.values()), None)
    is_numbered = isinstance(first, dict) and all(map(str.isdigit, first))
    if is_numbered and all(isinstance(cells, dict) and cells.keys() == first.keys() for cells in value.values()):
        return [{column: cells[row] for column, cells in value.items()} for row in first]
    return [value]


def _is_one_document(value: dict[str, Any], items: int) -> bool:
    """A message with a few replies, rather than a table with a note beside it."""
    has_words = any(isinstance(cell, str) and _TWO_WORDS.search(cell) for cell in value.values())
    return "text" in value or (has_words and items <= _MOST_REPLIES)


def _first_lines(file: TextFile) -> list[str]:
    return list(islice(filter(None, map(str.strip, file.lines())), 2))


def _has_a_value_on_each_line(file: TextFile) -> bool:
    """Goes by the content, as each kind of file is often given the other's extension."""
    lines = _first_lines(file)
    if not lines or (file.suffix in _LINES_SUFFIXES and lines[0] != "{" and not lines[0].startswith("[")):
        return True
    try:
        _parse(lines[0], first_line=1)
    except ProblemError:
        return False
    return len(lines) > 1


def _read_whole(file: TextFile) -> str:
    if sum(map(len, file.lines())) > MAX_JSON_CHARACTERS:
        raise ProblemError(
            "unsupported_file",
            f"A JSON file may hold {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines, a document on each line.",
        )
    return "".join(file.lines())


def _read_lines(file: TextFile) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        if line := line.rstrip():
            yield number, _as_cells(_parse(line, number), "Line", number)
        else:
            yield number, EMPTY_ROW


def _parse(text: str, first_line: int) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except (ValueError, TypeError):
        return _parse_leniently(text, first_line)


def _parse_leniently(text: str, first_line: int) -> Any:
    """Takes the raw tabs and lone surrogates of real exports, and tells where an error is, at a third of the speed."""
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        cause = f"{error.msg} near {text[max(error.pos - 20, 0) : error.pos + 20]!r}"
    except (RecursionError, ValueError):
        line, cause = first_line, "it is nested too deeply or holds a number of thousands of digits"
    raise ProblemError(
        "unreadable_file", f"Line {line} is not valid JSON: {cause}. Correct it or export the file again."
    )


def _as_cells(value: Any, place: str, number: int) -> Cells:
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str):
        return {"text": value}
    detail = f"{place} {number} holds {value!r:.60}. A document is a string or an object."
    raise ProblemError("invalid_document", detail)
