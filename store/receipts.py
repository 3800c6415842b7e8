"""Answers that are kept under a caller's Idempotency-Key, so that a retry creates nothing twice."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, delete, select

from store import tables as t
from store.database import Row, insert_unless_taken

KEPT_FOR = timedelta(hours=24)


def find(connection: Connection, workspace: int, name: str) -> Row | None:
    own = select(t.receipts).where(t.receipts.c.workspace_key == workspace, t.receipts.c.name == name)
    return connection.execute(own).first()


def keep(connection: Connection, workspace: int, name: str, **columns: Any) -> bool:
    """False if another request came first. It waits for one that is still in its transaction."""
    row = {"workspace_key": workspace, "name": name, "created_at": t.now(), **columns}
    return insert_unless_taken(connection, t.receipts, row)


def remove_expired(connection: Connection) -> None:
    connection.execute(delete(t.receipts).where(t.receipts.c.created_at < t.now() - KEPT_FOR))
