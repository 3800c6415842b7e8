"""A corpus with its clusters, as the user's own table with a few more columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from app.dependencies import found
from app.results import ModelChoice, Result
from store import corpora
from store.database import Row

_ROWS_AT_ONCE = 2000
_ADDED = ("cluster", "cluster_name", "confidence", "fits")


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
