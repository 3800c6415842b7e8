"""Which rows a listing shows."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Connection, Select, Table

from store.database import Row
from store.tables import corpora


def visible_in(workspace: int | BindParameter[Any]) -> ColumnElement[bool]:
    """Everything hangs from a corpus, and is seen only where that is."""
    return (corpora.c.workspace_key == workspace) & (corpora.c.state == "ready")


def newest_first(
    connection: Connection, rows: Select[*tuple[Any, ...]], table: Table, before: int | None, limit: int
) -> Sequence[Row]:
    if before is not None:
        rows = rows.where(table.c.key < before)
    return connection.execute(rows.order_by(table.c.key.desc()).limit(limit)).all()
