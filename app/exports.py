"""A corpus with its clusters, as the user's own table with a few more columns."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from app.dependencies import found
from app.results import ModelChoice, Result
from store import corpora
from store.database import Row

_ROWS_AT_ONCE = 2000
_ADDED = ("cluster", "cluster_name", "confidence", "fits")
# Spreadsheets skip leading white space before they look for a formula.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)*")


class ExportTable:
    def __init__(self, chosen: ModelChoice) -> None:
        with chosen.open() as result:
            corpus_id = result.model.corpus_id
            corpus = found(corpora.find(result.connection, chosen.workspace, corpus_id), "corpus", corpus_id)
        self.model_id = result.model.id
        self._chosen = replace(chosen, model_id=self.model_id)
        self._columns: list[str] = corpus.layout["columns"]
        reading = corpus.reading or {}
        # A file's own label or time column is among the user's columns, exactly as it was written.
        self._fields = [
            field
            for field, present in (("label", corpus.layout["has_labels"]), ("time", corpus.layout["has_times"]))
            if present and reading.get(f"{field}_column") not in self._columns
        ]
        own = ["id", "text", *self._fields]
        self.header = [*own, *_renamed(self._columns, taken={*own, *_ADDED}), *_ADDED]

    def batches(self) -> Iterator[list[list[Any]]]:
        """Holds no connection while the client reads."""
        after = -1
        while True:
            with self._chosen.open() as result:
                rows = result.documents.in_order(after, _ROWS_AT_ONCE)
                batch = [self._cells(result, row) for row in rows]
            # Raises if the model was deleted meanwhile, which breaks the download off rather than cutting it short.
            with self._chosen.open():
                pass
            yield batch
            if len(rows) < _ROWS_AT_ONCE:
                return
            after = rows[-1].position

    def _cells(self, result: Result, row: Row) -> list[Any]:
        fields = [row.label if field == "label" else row.time and row.time.isoformat() for field in self._fields]
        added = *result.cluster_of(row.component), row.confidence, bool(row.fits)
        return [row.id, row.text, *fields, *map(row.metadata.get, self._columns), *added]


def as_jsonl(table: ExportTable) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in table.batches():
        lines = "".join([encode(dict(zip(table.header, cells, strict=True))) + "\n" for cells in batch])
        # JSON allows these in a string, but many readers of lines would break there.
        for character in "\x85\u2028\u2029":
            lines = lines.replace(character, f"\\u{ord(character):04x}")
        yield lines.encode()


def as_csv(table: ExportTable) -> Iterator[bytes]:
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


def _renamed(columns: list[str], taken: set[str]) -> list[str]:
    """A user's column with the name of one of ours, such as `cluster` in a file exported before, is kept too."""
    names, used = [], taken | set(columns)
    for name in columns:
        if name in taken:
            while name in used:
                name = f"original_{name}"
            used.add(name)
        names.append(name)
    return names
