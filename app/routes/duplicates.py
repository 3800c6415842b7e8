from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import memory
from app.choosing import Chosen
from app.filtering import Filtered
from app.memory import remembered
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in
from app.results import Answer, Result
from store.batches import in_batches, position_of
from store.filters import Filter

router = APIRouter(tags=["results"])


class DuplicateGroup(BaseModel):
    size: int
    document_ids: list[str] = Field(description="In input order.")
    snippet: str | None = Field(description="Of the first.")
    cluster: int | None
    name: str | None


class DuplicatePage(Page[DuplicateGroup], Answer):
    total: int = Field(description="How many groups there are.")


@router.get("/duplicates", response_model=DuplicatePage)
def list_duplicates(
    chosen: Chosen,
    filtered: Filtered,
    similarity: Annotated[float, Query(ge=0.5, le=1, description="How much of their wording texts share.")] = 0.8,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """Groups of documents with the same or nearly the same text, the largest first."""
    with chosen.open() as result:
        groups, start = _groups(result, filtered.of(result), similarity), key_in(cursor) or 0
        shown = groups[start : start + limit]
        firsts = result.documents.snippets_at([position for position, _ in shown])
        items = [
            DuplicateGroup(size=len(ids), document_ids=ids, snippet=first.snippet, **result.named_cluster(first))
            for position, ids in shown
            if (first := firsts.get(position))
        ]
        next_cursor = str(start + limit) if start + limit < len(groups) else None
        return result.answer(items=items, next_cursor=next_cursor, total=len(groups))


@remembered(4, memory.EVERYTHING)
def _groups(result: Result, only: Filter, similarity: float) -> list[tuple[int, list[str]]]:
    """Each group's first position, and its ids."""
    from models.analyses.duplicates import near_duplicate_groups

    positions: list[int] = []
    ids: list[str] = []

    def batches() -> Iterator[list[str]]:
        for rows in in_batches(lambda last, limit: result.documents.texts(position_of(last), limit, only)):
            their_positions, their_ids, texts = zip(*rows, strict=True)
            positions.extend(their_positions)
            ids.extend(their_ids)
            yield [text or "" for text in texts]

    return [(positions[rows[0]], [ids[row] for row in rows]) for rows in near_duplicate_groups(batches(), similarity)]
