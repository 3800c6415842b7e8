"""Lists, a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

from store.database import Row

Item = TypeVar("Item")
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]
Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,9}(\.[0-9]{1,9})?$", description="A page's `next_cursor`.")]
DEFAULT_LIMIT = 100


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Null on the last page.")


def page(
    rows: Sequence[Row], limit: int, item: Callable[[Row], Item], cursor: Callable[[Row], object] = lambda row: row.key
) -> dict[str, object]:
    """`rows` were fetched with one more than `limit`, which tells whether there is a next page."""
    next_cursor = str(cursor(rows[limit - 1])) if len(rows) > limit else None
    return {"items": [item(row) for row in rows[:limit]], "next_cursor": next_cursor}


def key_in(cursor: str | None) -> int | None:
    return None if cursor is None else int(cursor.rpartition(".")[2])
