"""Turns an uploaded file into documents, and a report of how it was read."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from app.problems import ProblemError
from app.uploads.columns import choose_columns
from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.delimited import read_delimited
from app.uploads.json_rows import is_json, read_json
from app.uploads.source import SAMPLE_ROWS, Cells, Flaw, Table, TextFile, as_string, check_columns
from app.uploads.times import parse_time
from store.records import NewDocument

__all__ = ["ColumnChoice", "ReadReport", "Upload", "read_upload"]

_DOCUMENT_FIELDS = {"id", "text", "label", "time", "metadata", "embedding"}
_EMBEDDING = TypeAdapter(list[float])


@dataclass(frozen=True)
class Upload:
    documents: Iterator[NewDocument]
    report: ReadReport
    """Complete once `documents` is exhausted."""

    @property
    def place(self) -> str:
        """What the user calls a document's row."""
        return "item" if self.report.format == "json" else "line"


def read_upload(file: BinaryIO, filename: str, choice: ColumnChoice, earlier: ReadReport | None = None) -> Upload:
    """Reads a seekable file, which must stay open until the documents are exhausted.

    With `earlier`, the report on a corpus's first file, the columns that `choice` leaves out are those chosen then.
    Raises `ProblemError`, here or while the documents are read.
    """
    text_file = TextFile(file, filename, choice.encoding)
    if not choice.delimiter and is_json(text_file):
        table, report = read_json(text_file)
        sample = _survey_keys(table, report)
    else:
        table, report = read_delimited(text_file, choice)
        sample = list(islice(table.records(), SAMPLE_ROWS))
    if not sample:
        raise ProblemError("unreadable_file", f"{filename!r} holds no documents. Check that it was exported in full.")
    if not choice.encoding and not report.encoding.startswith("utf"):
        report.warnings.append(f"The file was read as {report.encoding}. If letters look wrong, pass `encoding`.")
    reused = choice
    if earlier:
        roles = {f"{role}_column": getattr(earlier, f"{role}_column") or "none" for role in ("id", "label", "time")}
        given = {name: value for name, value in choice.model_dump(include={*roles, "text_column"}).items() if value}
        reused = choice.model_copy(update=roles | {"text_column": earlier.text_columns} | given)
    choose_columns(table, sample, reused, report)
    return Upload(_DocumentReader(report, is_time_required=bool(choice.time_column)).read(table), report)


def _survey_keys(table: Table, report: ReadReport) -> list[Cells]:
    """JSON has no header, so any row may bring a new column. Returns the first rows and those that do."""
    columns: Cells = {}
    sample: list[Cells] = []
    for cells in table.records():
        if len(sample) < SAMPLE_ROWS or not cells.keys() <= columns.keys():
            sample.append(cells)
            columns |= cells
            check_columns(columns)
    report.columns = list(columns)
    return sample


class _DocumentReader:
    def __init__(self, report: ReadReport, *, is_time_required: bool) -> None:
        self._report = report
        self._is_time_required = is_time_required
        self._is_json = report.format in ("json", "jsonl")
        self._place = "Item" if report.format == "json" else "Line"
        self._doubts: Counter[str] = Counter()
        self._first_doubts: dict[str, str] = {}
        # An export shows `id`, `text` and `label`; any other column has to be in the metadata to come back.
        roles = {"id": report.id_column, "label": report.label_column}
        if self._is_json and _DOCUMENT_FIELDS.issuperset(report.columns):
            roles["time"] = report.time_column
        self._consumed = {column for role, column in roles.items() if column and column.lower() == role}
        if len(report.text_columns) == 1:
            self._consumed.update(report.text_columns)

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
        texts = [self._string(row, cells, column) for column in report.text_columns]
        document = NewDocument(
            row=row,
            text=texts[0] if len(texts) == 1 else "\n\n".join([text for text in texts if text and not text.isspace()]),
            metadata={column: value for column, value in cells.items() if column not in self._consumed},
        )
        if report.id_column and (value := self._string(row, cells, report.id_column)) and not value.isspace():
            document.id = value
        if report.label_column and (value := self._string(row, cells, report.label_column)):
            document.label = unicodedata.normalize("NFC", value.strip()) or None
        if report.time_column:
            document.time = self._time(document, cells, report.time_column)
        if self._is_json:
            self._unpack_json_fields(document)
        return document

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
