"""A corpus with its clusters, as the user's own table with a few more columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from app.choosing import ModelChoice
from app.exports.columns import ADDED, free_name
from app.filtering import FilterChoice
from store.batches import in_batches, position_of
from store.database import Row


class ExportTable:
    def __init__(self, chosen: ModelChoice, filtered: FilterChoice) -> None:
        with chosen.open() as result:
            corpus, self._layer, self._only = result.corpus, result.layer, filtered.of(result)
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
        return ([self._cells(row) for row in rows] for rows in in_batches(self._read))

    def _read(self, last: Row | None, limit: int) -> Sequence[Row]:
        """Holds no connection while the client reads."""
        with self._chosen.open() as result:
            rows = result.documents.in_order(position_of(last), limit, self._only)
        # Raises if the model was deleted meanwhile, which breaks the download off rather than cutting it short.
        with self._chosen.open():
            return rows

    def _cells(self, row: Row) -> list[Any]:
        # Unpacked, because a row's attributes take several times as long.
        *assigned, fits, _, _, moved_to, _, document_id, text, label, time, metadata = row
        fields = {"label": label, "time": time and time.isoformat()}
        for column, field in self._field_of.items():
            # A document that was added as JSON has the field without the column.
            metadata.setdefault(column, fields[field])
        cluster, confidence = next(iter(self._layer.choices(assigned, moved_to).items()), (None, None))
        added = cluster, self._layer.name_of(cluster), confidence, fits
        return [document_id, text, *map(fields.get, self._fields), *map(metadata.get, self._columns), *added]
