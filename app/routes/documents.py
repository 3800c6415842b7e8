from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.dependencies import found
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.results import Answer, Chosen, Placement, Result
from store.database import Row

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
    cluster: Annotated[int | None, Query(description="Only its members, the most typical first.")] = None,
    id: Annotated[str | None, Query(description="Only this document; for ids that a path cannot carry.")] = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """Documents with their assignments, in input order unless a cluster is chosen."""
    with chosen.open() as result:
        rows = _rows(result, cluster, id, cursor, limit + 1)
        return result.answer(
            **page(
                rows,
                limit,
                item=lambda row: row._asdict() | result.placement(row) | {"document_id": row.id},
                cursor=lambda row: f"{row.rank}.{row.position}",
            )
        )


def _rows(
    result: Result, cluster: int | None, document_id: str | None, cursor: str | None, limit: int
) -> Sequence[Row]:
    components = [component for component, (its_cluster, _) in enumerate(result.clusters) if its_cluster == cluster]
    if cluster is not None:
        found(components or None, "cluster", cluster)
    if document_id is not None:
        rows = found(result.documents.with_id(document_id) or None, "document", document_id)
        return [row for row in rows if cluster is None or row.component in components]
    rank, position = (-1, -1) if cursor is None else (int(cursor.partition(".")[0]), key_in(cursor) or 0)
    if cluster is None:
        return result.documents.in_order(position, limit)
    return result.documents.members(components, (rank, position), limit)
