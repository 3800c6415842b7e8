"""Turns rows into documents, once their columns are chosen."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from app.problems import ProblemError
from app.uploads.decisions import ReadReport
from app.uploads.earlier import displaced
from app.uploads.source import Cells, Flaw, Table, as_string
from app.uploads.times import parse_time
from store.records import NewDocument

_DOCUMENT_FIELDS = {"id", "text", "label", "time", "metadata", "embedding"}
_TYPED_FORMATS = ("json", "jsonl", "parquet")
_EMBEDDING = TypeAdapter(list[float])


class DocumentReader:
    def __init__(
        self, report: ReadReport, earlier: ReadReport | None, *, is_time_required: bool, is_export: bool
    ) -> None:
        self._report = report
        self._is_time_required = is_time_required
        self._is_typed = report.format in _TYPED_FORMATS
        self._place = report.place.capitalize()
        self._doubts: Counter[str] = Counter()
        self._first_doubts: dict[str, str] = {}
        # An export shows `id`, `text` and `label`; any other column has to be in the metadata to come back.
        roles = {"id": report.id_column, "label": report.label_column}
        # An addition keeps a `time` column in the metadata if the first file did.
        first = earlier or report
        is_exported_time = is_export and "time" not in first.columns
        if is_exported_time or (first.format in _TYPED_FORMATS and _DOCUMENT_FIELDS.issuperset(first.columns)):
            roles["time"] = report.time_column
        self._consumed = {column for role, column in roles.items() if column and column.lower() == role}
        if len(report.text_columns) == 1:
            self._consumed.update(report.text_columns)
        self._displaced = displaced(self._consumed, first) if is_export else {}

    def read(self, table: Table) -> Iterator[NewDocument]:
        for row, cells in table.rows():
            if not isinstance(cells, Flaw):
                yield self._to_document(row, cells)
            elif cells.skipped:
                self._report.skip(row, cells.reason)
            else:
                self._doubt(row, cells.reason)
        for reason, count in self._doubts.items():
            more = f" and {count - 1} more" if count > 1 else ""
            self._report.warnings.append(f"{self._first_doubts[reason]}{more}: {reason}")

    def _doubt(self, row: int, reason: str, value: str = "") -> None:
        self._doubts[reason] += 1
        self._first_doubts.setdefault(reason, f"{self._place} {row}" + (f" ({value!r:.60})" if value else ""))

    def _to_document(self, row: int, cells: Cells) -> NewDocument:
        report = self._report
        metadata = cells.copy()
        for column in self._consumed:
            metadata.pop(column, None)
        document = NewDocument(row, self._text(row, cells), metadata=metadata)
        if report.id_column and (value := self._string(row, cells, report.id_column)) and not value.isspace():
            document.id = value
        if report.label_column and (value := self._string(row, cells, report.label_column)):
            document.label = unicodedata.normalize("NFC", value.strip()) or None
        if report.time_column:
            document.time = self._time(document, cells, report.time_column)
        for exported, column in self._displaced.items():
            if exported in document.metadata:
                document.metadata[column] = document.metadata.pop(exported)
        if self._is_typed and ("embedding" in metadata or "metadata" in metadata):
            self._unpack_json_fields(document)
        return document

    def _text(self, row: int, cells: Cells) -> str | None:
        columns = self._report.text_columns
        if len(columns) == 1:
            return self._string(row, cells, columns[0])
        texts = [self._string(row, cells, column) for column in columns]
        return "\n\n".join([text for text in texts if text and not text.isspace()])

    def _string(self, row: int, cells: Cells, column: str) -> str | None:
        value = cells.get(column)
        if isinstance(value, str):
            return value
        if isinstance(value, (list, dict)):
            raise ProblemError(
                "invalid_document",
                f"{self._place} {row} has {value!r:.60} in {column!r}. Make it a string, or choose another column.",
            )
        return as_string(value)

    def _time(self, document: NewDocument, cells: Cells, column: str) -> datetime | None:
        value = cells.get(column)
        cell = (str(value) if isinstance(value, (list, dict)) else as_string(value) or "").strip()
        time = parse_time(cell, self._report.date_order) if cell else None
        if cell and not time:
            cure = "Write it as 2026-12-31 or 2026-12-31T18:30:00Z, or pass `date_order`."
            if self._is_time_required:
                raise ProblemError(
                    "invalid_document",
                    f"{self._place} {document.row} has {cell!r:.60} in {column!r}, which is not a time. {cure}",
                )
            self._doubt(document.row, f"The cell in {column!r} cannot be read as a time, so none is set. {cure}", cell)
            document.metadata[column] = value
        return time

    def _unpack_json_fields(self, document: NewDocument) -> None:
        """Gives `embedding` and `metadata` the meaning that they have in a request's body."""
        fields = document.metadata
        if isinstance(fields.get("embedding"), list | None):
            embedding = fields.pop("embedding", None)
            try:
                document.embedding = None if embedding is None else _EMBEDDING.validate_python(embedding, strict=True)
            except ValidationError as error:
                raise ProblemError(
                    "invalid_document",
                    f"{self._place} {document.row} has the embedding {embedding!r:.60}. Make it a list of numbers.",
                ) from error
        nested = fields.get("metadata")
        if nested is None or (isinstance(nested, dict) and nested.keys().isdisjoint(fields)):
            fields.update(fields.pop("metadata", None) or {})
