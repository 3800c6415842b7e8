"""Turns an uploaded file into documents, and a report of how it was read."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from app.problems import ProblemError
from app.uploads.columns import choose_columns, settle_date_order
from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.documents import DocumentReader
from app.uploads.earlier import is_export, match_spelling, reuse_columns, undo_export
from app.uploads.formats import open_table
from app.uploads.packing import Source
from app.uploads.source import SAMPLE_ROWS, Cells, Flaw, Table, check_columns, listed
from store.records import NewDocument

__all__ = ["ColumnChoice", "ReadReport", "Upload", "read_upload"]


@dataclass(frozen=True)
class Upload:
    documents: Iterator[NewDocument]
    report: ReadReport
    """Complete once `documents` is exhausted."""

    @property
    def place(self) -> str:
        """What the user calls a document's row."""
        return self.report.place


def read_upload(file: BinaryIO, filename: str, choice: ColumnChoice, earlier: ReadReport | None = None) -> Upload:
    """Reads a seekable file, which must stay open until the documents are exhausted.

    With `earlier`, the report on a corpus's first file, the columns that `choice` leaves out are those chosen then.
    Raises `ProblemError`, here or while the documents are read.
    """
    with ExitStack() as scratch:
        table, report = open_table(Source.of(file, filename, scratch), choice, earlier)
        sample = _survey_keys(table, report) if report.format in ("json", "jsonl") else _first_records(table)
        if not sample:
            raise _no_documents(filename, table, report)
        settled, exported = choice, False
        if earlier:
            exported = is_export(report, earlier)
            table = match_spelling(undo_export(table, report, earlier) if exported else table, report, earlier)
            sample = _first_records(table)
            settled = reuse_columns(choice, report, earlier, is_export=exported)
        choose_columns(table, sample, settled, report)
        settle_date_order(table, sample, choice, report, earlier.date_order if earlier else None)
        reader = DocumentReader(report, earlier, is_time_required=bool(choice.time_column), is_export=exported)
        documents = reader.read(table)
        # Also where the documents are not read to their end.
        weakref.finalize(documents, scratch.pop_all().close)
    return Upload(documents, report)


def _first_records(table: Table) -> list[Cells]:
    return list(islice(table.records(), SAMPLE_ROWS))


def _no_documents(filename: str, table: Table, report: ReadReport) -> ProblemError:
    cure = "Check that it was exported in full."
    if len(report.sheets) > 1:
        cure = f"The sheet {report.sheet!r} was read. Pass another of {listed(report.sheets)} as `sheet`."
    elif report.format == "zip":
        reasons = [flaw.reason for _, flaw in islice(table.rows(), 3) if isinstance(flaw, Flaw)]
        cure = " ".join([*reasons, "Zip plain text files, or one table."])
    return ProblemError("unreadable_file", f"{filename!r} holds no documents. {cure}")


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
