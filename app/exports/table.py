"""A corpus with its clusters, as the user's own table with a few more columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from app.choosing import ModelChoice
from app.exports.columns import ADDED, free_name
from app.filtering import FilterChoice
from models.fitted.layer import Layer
from store.database import Row

_ROWS_AT_ONCE = 2000


class ExportTable:
    def __init__(self, chosen: ModelChoice, filtered: FilterChoice) -> None:
        with chosen.open() as result:
            corpus, self._only = result.corpus, filtered.of(result)
        self.model_id = result.model.id
        self._chosen = replace(chosen, model_id=self.model_id)
        self._columns: list[str] = corpus.layout["columns"]
        reading = corpus.reading or {}
        # A file's own label or time column is among the user's columns, exactly as it was written.
        sources = {
            field: reading.get(f"{field}_column") for field in ("label", "time") if corpus.layout[f"has_{field}s"]
        }
        self._field_of = {column: field for field, column in sources.items() if column in self._columns}
        self._fields = [field for field in sources if field not in self._field_of.values()]
        own = ["id", "text", *self._fields]
        taken = {*own, *ADDED, *self._columns}
        kept = [free_name(column, taken) if column in (*own, *ADDED) else column for column in self._columns]
        self.header = [*own, *kept, *ADDED]

    def batches(self) -> Iterator[list[list[Any]]]:
        """Holds no connection while the client reads."""
        after = -1
        while True:
            with self._chosen.open() as result:
                rows = result.documents.in_order(after, _ROWS_AT_ONCE, self._only)
                batch = [self._cells(result.layer, row) for row in rows]
            # Raises if the model was deleted meanwhile, which breaks the download off rather than cutting it short.
            with self._chosen.open():
                pass
            yield batch
            if len(rows) < _ROWS_AT_ONCE:
                return
            after = rows[-1].position

    def _cells(self, layer: Layer, row: Row) -> list[Any]:
        # Unpacked, because a row's attributes take several times as long.
        *assigned, fits, _, _, moved_to, _, document_id, text, label, time, metadata = row
        fields = {"label": label, "time": time and time.isoformat()}
        for column, field in self._field_of.items():
            # A document that was added as JSON has the field without the column.
            metadata.setdefault(column, fields[field])
        cluster, confidence = next(iter(layer.choices(assigned, moved_to).items()), (None, None))
        added = cluster, layer.name_of(cluster), confidence, fits
        return [document_id, text, *map(fields.get, self._fields), *map(metadata.get, self._columns), *added]
