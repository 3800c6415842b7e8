"""The kinds of file that a table can be exported as, by their extension."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.exports.parquet import as_parquet
from app.exports.rows import Rows
from app.exports.text import as_csv, as_jsonl
from app.exports.xlsx import as_xlsx


@dataclass(frozen=True)
class Format:
    media_type: str
    write: Callable[[Rows], Iterator[bytes]]


FORMATS: dict[str, Format] = {
    "jsonl": Format("application/x-ndjson", as_jsonl),
    "csv": Format("text/csv", as_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx),
    "parquet": Format("application/vnd.apache.parquet", as_parquet),
}
