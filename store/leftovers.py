"""Collects what dead attempts, broken uploads and deletions leave behind."""

from datetime import timedelta

from sqlalchemy import select

from store import checkpoints, corpora, fits, receipts, workers
from store import tables as t
from store.database import Database

# A live upload touches its corpus every few thousand documents, and a live deletion is over well before this.
_ABANDONED_AFTER = timedelta(minutes=10)


def remove_all(database: Database) -> None:
    with database.write() as connection:
        checkpoints.remove_finished(connection)
        receipts.remove_expired(connection)
        workers.remove_dead(connection)
    remove_unused_fits(database)
    remove_abandoned_corpora(database)


def remove_unused_fits(database: Database) -> None:
    with database.read() as connection:
        keys = fits.unused(connection)
    for key in keys:
        fits.remove(database, key)
    if keys:
        database.erase_deleted()


def remove_abandoned_corpora(database: Database) -> None:
    abandoned = (t.corpora.c.state != "ready") & (t.corpora.c.touched_at < t.now() - _ABANDONED_AFTER)
    with database.read() as connection:
        keys = connection.scalars(select(t.corpora.c.key).where(abandoned)).all()
    for key in keys:
        corpora.remove(database, key, unless_ready=True)
