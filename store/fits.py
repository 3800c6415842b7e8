"""Fits: what an attempt writes, unseen until a model is published on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, func, insert, select, update

from store import jobs
from store import tables as t
from store.database import Database, Row, insert_many
from store.records import Claim, NewAssignments, NewFit

_CHUNK_BYTES = 4 * 2**20
_ROWS_AT_ONCE = 20_000
_VERSION = t.assignments.c["position", "revision"]


def embedding_record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("position", "<i4"), ("revision", "<i4"), ("vector", "<f4", (dimensions,))])


def write(database: Database, claim: Claim, fit: NewFit) -> int:
    """Writes in many short transactions, each behind the claim's fence."""

    @contextmanager
    def fenced() -> Iterator[Connection]:
        with database.write() as connection:
            jobs.held(connection, claim)
            yield connection

    with database.write() as connection:
        key = _insert_fit(connection, claim, fit)
    for number, content in enumerate(chunks(np.frombuffer(fit.saved, np.uint8))):
        with fenced() as connection:
            insert_many(connection, t.fit_chunks, [(key, number, content)])
    written = 0
    for assigned in fit.assigned:
        rows, records = list(_rows(key, assigned)), _records(assigned)
        with fenced() as connection:
            _append(connection, key, rows, records)
        written += len(rows)
    database.note_new_rows(t.assignments, written)
    return key


def extend(connection: Connection, key: int, assigned: NewAssignments) -> None:
    """Adds assignments to a published fit. The caller holds the corpus's lock.

    Two jobs may assign one document, even at different revisions; the latest revision stays.
    """
    own = t.assignments.c.fit_key == key
    is_given = t.assignments.c.position.in_([position for position, _ in assigned.versions])
    connection.execute(update(t.fits).where(t.fits.c.key == key).values(version=t.fits.c.version + 1))
    stored = {row.position: row.revision for row in connection.execute(select(*_VERSION).where(own, is_given))}
    is_news = [revision > stored.get(position, -1) for position, revision in assigned.versions]
    if not (rows := list(compress(_rows(key, assigned), is_news))):
        return
    connection.execute(delete(t.assignments).where(own, t.assignments.c.position.in_([row[1] for row in rows])))
    _append(connection, key, rows, _records(assigned)[is_news])


def chunks(items: NDArray[Any]) -> Iterator[bytes]:
    """In pieces that are small enough for one row, with no item cut in two."""
    per_chunk = _CHUNK_BYTES // items.itemsize
    return (items[start : start + per_chunk].tobytes() for start in range(0, len(items), per_chunk))


def _append(connection: Connection, key: int, rows: list[tuple[Any, ...]], records: NDArray[np.void]) -> None:
    insert_many(connection, t.assignments, rows)
    last = connection.scalar(select(func.max(t.embedding_chunks.c.number)).where(t.embedding_chunks.c.fit_key == key))
    numbered = enumerate(chunks(records), 0 if last is None else last + 1)
    insert_many(connection, t.embedding_chunks, [(key, number, content) for number, content in numbered])


def _rows(key: int, assigned: NewAssignments) -> Iterator[tuple[Any, ...]]:
    return ((key, *version, *each) for version, each in zip(assigned.versions, assigned.assignments, strict=True))


def _records(assigned: NewAssignments) -> NDArray[np.void]:
    records = np.empty(len(assigned.versions), embedding_record(assigned.embeddings.shape[1]))
    records["position"], records["revision"] = np.transpose(assigned.versions)
    records["vector"] = assigned.embeddings
    return records


def _insert_fit(connection: Connection, claim: Claim, fit: NewFit) -> int:
    row = {
        "corpus_key": jobs.held(connection, claim).corpus_key,
        "job_key": claim.job_key,
        "attempt": claim.attempt,
        "algorithm": fit.options["algorithm"],
        "options": fit.options,
        "dimensions": fit.dimensions,
        "report": fit.report,
        "dimension_topics": fit.dimension_topics,
        "corpus_version": fit.corpus_version,
        "trained_until": fit.trained_until,
    }
    key: int = connection.execute(insert(t.fits).returning(t.fits.c.key), row).scalar_one()
    parts = [(key, number, part.size, part.words, part.examples) for number, part in enumerate(fit.components)]
    insert_many(connection, t.components, parts)
    return key


def saved_form(connection: Connection, key: int) -> bytes:
    """Empty if the fit has just been deleted."""
    own = select(t.fit_chunks.c.content).where(t.fit_chunks.c.fit_key == key)
    return b"".join(connection.scalars(own.order_by(t.fit_chunks.c.number)))


def embeddings(
    connection: Connection, key: int, dimensions: int, positions: NDArray[np.int32], revisions: NDArray[np.int32]
) -> NDArray[np.float32]:
    """A row for each of these documents, whose positions ascend. Zeros where the fit has not seen that revision."""
    vectors = np.zeros((len(positions), dimensions), np.float32)
    for content in _embedding_chunks(connection, key) if len(positions) else ():
        records = np.frombuffer(content, embedding_record(dimensions))
        rows = np.minimum(np.searchsorted(positions, records["position"]), len(positions) - 1)
        is_live = (positions[rows] == records["position"]) & (revisions[rows] == records["revision"])
        vectors[rows[is_live]] = records["vector"][is_live]
    return vectors


def components(connection: Connection, key: int) -> Sequence[Row]:
    own = select(t.components).where(t.components.c.fit_key == key)
    return connection.execute(own.order_by(t.components.c.number)).all()


def options(connection: Connection, key: int) -> Any:
    return connection.scalar(select(t.fits.c.options).where(t.fits.c.key == key))


def dimension_topics(connection: Connection, key: int) -> Any:
    return connection.scalar(select(t.fits.c.dimension_topics).where(t.fits.c.key == key))


def unused(connection: Connection) -> Sequence[int]:
    """Fits that no model stands on and no running attempt is writing."""
    has_model = select(t.models.c.key).where(t.models.c.fit_key == t.fits.c.key).exists()
    its_attempt = (t.jobs.c.key == t.fits.c.job_key) & (t.jobs.c.attempt == t.fits.c.attempt)
    in_progress = select(t.jobs.c.key).where(its_attempt, t.jobs.c.status == "running").exists()
    return connection.scalars(select(t.fits.c.key).where(~has_model, ~in_progress)).all()


def remove(database: Database, key: int) -> None:
    own = t.assignments.c.fit_key == key
    with database.read() as connection:
        last = connection.scalar(select(func.max(t.assignments.c.position)).where(own)) or 0
    for end in range(_ROWS_AT_ONCE, last, _ROWS_AT_ONCE):
        with database.write() as connection:
            connection.execute(delete(t.assignments).where(own, t.assignments.c.position < end))
    with database.write() as connection:
        connection.execute(delete(t.fits).where(t.fits.c.key == key))


def _embedding_chunks(connection: Connection, key: int) -> Iterator[bytes]:
    """One query for each, since Postgres would send them all at once, and in hexadecimal."""
    own = select(t.embedding_chunks.c.content).where(t.embedding_chunks.c.fit_key == key)
    for number in count():
        if (content := connection.scalar(own.where(t.embedding_chunks.c.number == number))) is None:
            return
        yield content
