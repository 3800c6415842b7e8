"""Fits: what an attempt writes, unseen until a model is published on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, delete, func, insert, select

from store import jobs
from store import tables as t
from store.database import Database, Row, insert_many
from store.records import Claim, NewFit

_CHUNK_BYTES = 4 * 2**20
_ROWS_AT_ONCE = 20_000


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
    records = np.empty(len(fit.versions), embedding_record(fit.embeddings.shape[1]))
    records["position"], records["revision"] = np.transpose(fit.versions)
    records["vector"] = fit.embeddings
    for table, items in (t.fit_chunks, np.frombuffer(fit.saved, np.uint8)), (t.embedding_chunks, records):
        per_chunk = _CHUNK_BYTES // items.itemsize
        for number, start in enumerate(range(0, len(items), per_chunk)):
            content = items[start : start + per_chunk].tobytes()
            with fenced() as connection:
                connection.execute(insert(table), {"fit_key": key, "number": number, "content": content})
    rows = ((key, *version, *assignment) for version, assignment in zip(fit.versions, fit.assignments, strict=True))
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        with fenced() as connection:
            insert_many(connection, t.assignments, batch)
    database.note_new_rows(t.assignments, len(fit.versions))
    return key


def _insert_fit(connection: Connection, claim: Claim, fit: NewFit) -> int:
    row = {
        "corpus_key": jobs.held(connection, claim).corpus_key,
        "job_key": claim.job_key,
        "attempt": claim.attempt,
        "algorithm": fit.options["algorithm"],
        "options": fit.options,
        "dimensions": fit.embeddings.shape[1],
        "report": fit.report,
        "dimension_topics": fit.dimension_topics,
    }
    key: int = connection.execute(insert(t.fits).returning(t.fits.c.key), row).scalar_one()
    parts = [(key, number, part.size, part.words, part.examples) for number, part in enumerate(fit.components)]
    insert_many(connection, t.components, parts)
    return key


def saved_form(connection: Connection, key: int) -> bytes:
    """Empty if the fit has just been deleted."""
    return _joined_chunks(connection, t.fit_chunks, key)


def embeddings(connection: Connection, key: int, dimensions: int) -> NDArray[np.void]:
    """Records of `embedding_record`, by position. Empty if the fit has just been deleted."""
    return np.frombuffer(_joined_chunks(connection, t.embedding_chunks, key), embedding_record(dimensions))


def components(connection: Connection, key: int) -> Sequence[Row]:
    own = select(t.components).where(t.components.c.fit_key == key)
    return connection.execute(own.order_by(t.components.c.number)).all()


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


def _joined_chunks(connection: Connection, table: Table, key: int) -> bytes:
    return b"".join(connection.scalars(select(table.c.content).where(table.c.fit_key == key).order_by(table.c.number)))
