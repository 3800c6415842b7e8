"""Which workers are alive. Jobs do not depend on it; health checks and metrics do."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from store import tables as t
from store.database import Row, clock
from store.records import Presence


def announce(connection: Connection, worker: Presence, seconds: float) -> None:
    withdraw(connection, worker)
    connection.execute(insert(t.workers).values(**vars(worker), alive_until=clock(connection) + seconds))


def withdraw(connection: Connection, worker: Presence) -> None:
    connection.execute(delete(t.workers).where(t.workers.c.id == worker.id))


def alive(connection: Connection) -> Sequence[Row]:
    return connection.execute(select(t.workers).where(t.workers.c.alive_until > clock(connection))).all()


def remove_dead(connection: Connection) -> None:
    connection.execute(delete(t.workers).where(t.workers.c.alive_until < clock(connection) - 3600))
