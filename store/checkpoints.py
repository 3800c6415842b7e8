"""What an attempt leaves for the next one to go on from."""

import numpy as np
from sqlalchemy import Connection, delete, select

from store import fits, jobs
from store import tables as t
from store.database import insert_many
from store.records import Claim

_CHUNKS = t.checkpoint_chunks


def save(connection: Connection, claim: Claim, name: str, content: bytes) -> None:
    jobs.held(connection, claim)
    connection.execute(delete(_CHUNKS).where(_CHUNKS.c.job_key == claim.job_key, _CHUNKS.c.name == name))
    pieces = enumerate(fits.chunks(np.frombuffer(content, np.uint8)))
    insert_many(connection, _CHUNKS, [(claim.job_key, name, number, piece) for number, piece in pieces])


def load(connection: Connection, claim: Claim, name: str) -> bytes:
    """Empty if there is none."""
    own = select(_CHUNKS.c.content).where(_CHUNKS.c.job_key == claim.job_key, _CHUNKS.c.name == name)
    return b"".join(connection.scalars(own.order_by(_CHUNKS.c.number)))


def remove_finished(connection: Connection) -> None:
    unfinished = select(t.jobs.c.key).where(t.jobs.c.status.in_(jobs.UNFINISHED))
    connection.execute(delete(_CHUNKS).where(_CHUNKS.c.job_key.not_in(unfinished)))
