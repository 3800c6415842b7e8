"""Copies everything from one database to another, of either kind, as it was at one moment."""

from sqlalchemy import Connection, delete, func, select

from store import tables as t
from store.batches import streamed
from store.database import Database, insert_many


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(func.count()).select_from(table)) for table in (t.corpora, t.api_keys))


def copy(source: Database, target: Connection) -> None:
    """Both have this release's schema, and `target` is empty."""
    target.execute(delete(t.workspaces))
    with source.snapshot() as snapshot:
        for table in t.schema.sorted_tables:
            if table is t.workers:
                continue
            for batch in streamed(snapshot, select(table).order_by(*table.primary_key)):
                insert_many(target, table, batch)
            if target.dialect.name == "postgresql" and "key" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "key")
                target.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.key), 0) + 1, False)))
    if target.dialect.name == "postgresql":
        target.exec_driver_sql("ANALYZE")
