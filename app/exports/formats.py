"""The kinds of file that a table can be exported as, by their extension."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.exports.rows import Rows
from app.exports.text import as_csv, as_jsonl


@dataclass(frozen=True)
class Format:
    media_type: str
    write: Callable[[Rows], Iterator[bytes]]


FORMATS: dict[str, Format] = {
    "jsonl": Format("application/x-ndjson", as_jsonl),
    "csv": Format("text/csv", as_csv),
}
