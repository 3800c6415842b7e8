"""Checks all of a request's documents before any is stored, then stores them."""

import pickle
import tempfile
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import IO, Any

import numpy as np

from app.cleaning import MOST_COLUMNS, clean_json, clean_text, is_storable
from app.limits import Limits
from app.problems import ProblemError
from app.submission import Submission
from store import corpora
from store.database import Database, Row
from store.records import Layout, NewDocument

LONGEST_TEXT = 10_000_000
# At four bytes each, this fits a Postgres index key.
LONGEST_ID = 512
LONGEST_EMBEDDING = 8192
_SHOWN_DOCUMENTS, _SHOWN_CHARACTERS = 5, 1000
_BATCH_DOCUMENTS = 10_000
_BATCH_BYTES, _CELL_BYTES = 8_000_000, 50


class Intake:
    """Checked documents wait in a temporary file, so that memory does not grow with their texts."""

    def __init__(self, spool: IO[bytes], place: str, limits: Limits) -> None:
        """`place` is what the user calls a document's row, such as "line"."""
        self.count = 0
        self.next_generated_id = 1
        self.first: list[dict[str, Any]] = []
        """To show how they were read. An id that is still to be generated is None."""
        self._spool = spool
        self._place, self._limits = place, limits
        self._batches = 0
        self._row_of_id: dict[str, int] = {}
        self._columns: dict[str, Any] = {}
        self._has_labels = self._has_times = False
        self._embedded = self._embedding_length = 0

    @property
    def layout(self) -> Layout:
        has_vectors = self._embedded == self.count
        return Layout(
            columns=list(self._columns), has_labels=self._has_labels, has_times=self._has_times, has_vectors=has_vectors
        )

    def take(self, documents: Iterable[NewDocument]) -> None:
        batch, size = [], 0
        for document in documents:
            batch.append(self._checked(document))
            size += len(document.text or "") + 4 * self._embedding_length + _CELL_BYTES * len(document.metadata)
            if len(batch) == _BATCH_DOCUMENTS or size > _BATCH_BYTES:
                self._put_aside(batch)
                batch, size = [], 0
        if batch:
            self._put_aside(batch)

    def join(self, corpus: Row, embedding_length: int) -> Layout:
        """Makes these documents an addition to a corpus, and returns the layout of the two together."""
        self.next_generated_id = corpus.next_generated_id
        earlier, own = corpus.layout, self.layout
        is_alike = own["has_vectors"] and embedding_length in (0, self._embedding_length)
        if earlier["has_vectors"] and self.count and not is_alike:
            detail = f"This corpus has your own vectors. Send an `embedding` of {embedding_length} numbers with each."
            raise ProblemError("vectors_missing", detail)
        columns = list(dict.fromkeys([*earlier["columns"], *own["columns"]]))
        if len(columns) > MOST_COLUMNS:
            raise ProblemError("invalid_document", f"The corpus would have over {MOST_COLUMNS} columns. Drop some.")
        return Layout(
            columns=columns,
            has_labels=earlier["has_labels"] or own["has_labels"],
            has_times=earlier["has_times"] or own["has_times"],
            has_vectors=earlier["has_vectors"],
        )

    def as_sent(self) -> Iterator[list[list[Any]]]:
        """As `batches`, but an id that is still to be generated is None."""
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._batches))

    def batches(self, stored: Callable[[list[str]], Container[str]] = lambda _: ()) -> Iterator[list[list[Any]]]:
        """In the form of `store.corpora.load`. Ids are generated only now, when all of the user's own are known.

        `stored` tells which of some ids the corpus already has.
        """
        free_ids = self._free_ids(stored)
        for batch in self.as_sent():
            for document in batch:
                document[0] = document[0] or next(free_ids)
            yield batch

    def _put_aside(self, batch: list[list[Any]]) -> None:
        self.count += len(batch)
        self._limits.check_documents(self.count)
        self.first += [
            {"id": name, "text": text and text[:_SHOWN_CHARACTERS], "label": label, "time": time, "metadata": metadata}
            for name, label, time, text, metadata, _ in batch[: _SHOWN_DOCUMENTS - len(self.first)]
        ]
        pickle.dump(batch, self._spool)
        self._batches += 1

    def _free_ids(self, stored: Callable[[list[str]], Container[str]]) -> Iterator[str]:
        for start in count(self.next_generated_id, _BATCH_DOCUMENTS):
            candidates = list(map(str, range(start, start + _BATCH_DOCUMENTS)))
            taken = stored(candidates)
            for candidate in candidates:
                if candidate not in taken and candidate not in self._row_of_id:
                    self.next_generated_id = int(candidate) + 1
                    yield candidate

    def _checked(self, document: NewDocument) -> list[Any]:
        if document.id is not None:
            self._check_id(document.id, document.row)
        if len(document.text or "") > LONGEST_TEXT:
            raise self._invalid(document.row, f"has a text of over {LONGEST_TEXT:,} characters. Shorten or split it")
        try:
            metadata = clean_json(document.metadata)
        except ValueError as error:
            raise self._invalid(document.row, f"has metadata that {error}. Flatten it") from None
        self._columns.update(metadata)
        if len(self._columns) > MOST_COLUMNS:
            raise self._invalid(document.row, f"brings the metadata to over {MOST_COLUMNS} columns. Nest or drop some")
        self._has_labels |= document.label is not None
        self._has_times |= document.time is not None
        label, text = document.label and clean_text(document.label), document.text and clean_text(document.text)
        return [document.id, label, document.time, text, metadata, self._packed_embedding(document)]

    def _check_id(self, given: str, row: int) -> None:
        """An id is refused rather than cleaned, because it has to come back exactly."""
        if not 0 < len(given) <= LONGEST_ID or not is_storable(given):
            rule = f"An id has 1 to {LONGEST_ID} characters, and no NUL or lone surrogate"
            raise self._invalid(row, f"has the id {given[:60]!r}. {rule}")
        if given in self._row_of_id:
            raise ProblemError(
                "duplicate_id",
                f"The id {given!r} is in both {self._place} {self._row_of_id[given]} and {self._place} {row}. "
                "Give each document its own id, or none.",
            )
        self._row_of_id[given] = row

    def _packed_embedding(self, document: NewDocument) -> bytes | None:
        if document.embedding is None:
            return None
        with np.errstate(over="ignore"):
            vector = np.array(document.embedding, "<f4")
        self._embedding_length = self._embedding_length or len(vector)
        if not 0 < len(vector) <= LONGEST_EMBEDDING or not np.isfinite(vector).all():
            raise self._invalid(document.row, f"needs an embedding of 1 to {LONGEST_EMBEDDING} finite numbers")
        if len(vector) != self._embedding_length:
            lengths = f"{len(vector)} numbers, where earlier ones have {self._embedding_length}"
            raise self._invalid(document.row, f"has an embedding of {lengths}. Use one length")
        self._embedded += 1
        return vector.tobytes()

    def _invalid(self, row: int, fault: str) -> ProblemError:
        return ProblemError("invalid_document", f"{self._place.capitalize()} {row} {fault}.")


@contextmanager
def checked(submission: Submission[Any], limits: Limits) -> Iterator[Intake]:
    limits.check_documents(submission.known_count)
    with tempfile.TemporaryFile() as spool:
        intake = Intake(spool, submission.place, limits)
        intake.take(submission.documents)
        yield intake


@contextmanager
def loaded(database: Database, workspace: int, name: str, intake: Intake, reading: Any) -> Iterator[int]:
    """Yields the key of a corpus that is stored but unseen. If anything fails before it is seen, it is removed."""
    with database.write() as connection:
        key = corpora.start_loading(connection, workspace, name, intake.layout, reading)
    try:
        corpora.load(database, key, intake.batches())
        yield key
    except Exception:
        # If it is the database that failed, the sweeper does this later.
        with suppress(Exception):
            corpora.remove(database, key, unless_ready=True)
        raise
