from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.choosing import Chosen
from app.dependencies import found
from app.filtering import Filtered
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.results import Answer, Placement, Result
from store.database import Row
from store.documents import MOVED_RANK
from store.filters import Filter

router = APIRouter(tags=["results"])


class AssignedDocument(Placement):
    id: str
    document_id: str = Field(description="The same as `id`, under the name that the other answers use.")
    text: str | None
    label: str | None
    time: datetime | None
    metadata: dict[str, Any] = Field(description="The user's own columns.")


class DocumentPage(Page[AssignedDocument], Answer):
    pass


@router.get("/documents", response_model=DocumentPage)
def list_documents(
    chosen: Chosen,
    filtered: Filtered,
    id: Annotated[str | None, Query(description="Only this document; for ids that a path cannot carry.")] = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """Documents with their assignments, in input order or, for one cluster, the most typical first."""
    with chosen.open() as result:
        rows = _rows(result, filtered.of(result), id, cursor, limit + 1)
        return result.answer(
            **page(
                rows,
                limit,
                item=lambda row: row._asdict() | result.placement(row, row.moved_to) | {"document_id": row.id},
                cursor=lambda row: f"{MOVED_RANK if row.moved_to is not None else row.rank or 0}.{row.position}",
            )
        )


def _rows(result: Result, only: Filter, document_id: str | None, cursor: str | None, limit: int) -> Sequence[Row]:
    if document_id is not None:
        found(result.documents.with_id(document_id) or None, "document", document_id)
        return result.documents.with_id(document_id, only)
    rank, position = (-1, -1) if cursor is None else (int(cursor.partition(".")[0]), key_in(cursor) or 0)
    if only.members is None:
        return result.documents.in_order(position, limit, only)
    return result.documents.members((rank, position), limit, only)
