from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.choosing import Chosen
from app.descriptions import described
from app.results import Answer, Placement, Snippet

router = APIRouter(prefix="/clusters", tags=["results"])
_WORDS = 10
# Look-ups wait their turn here. Forty threads would fight for the interpreter, and some would lose for long.
_LOOK_UPS = CapacityLimiter(3)


class Cluster(BaseModel):
    id: int
    name: str
    size: int
    words: list[str]
    examples: list[Snippet] = Field(description="Typical members with distinct texts.")


class Clusters(Answer):
    items: list[Cluster]


class DocumentCluster(Placement, Answer):
    document_id: str


@router.get("", response_model=Clusters)
def list_clusters(chosen: Chosen) -> Any:
    """All clusters, the largest first."""
    with chosen.open() as result:
        items = [vars(each) | {"words": [word for word, _ in each.words[:_WORDS]]} for each in described(result)]
        return result.answer(items=items)


@router.get("/{document_id:path}", response_model=DocumentCluster)
async def get_document_cluster(document_id: str, chosen: Chosen) -> Any:
    """The cluster of one document, by the document's id."""

    def look_up() -> Any:
        with chosen.open_at(document_id) as (result, document):
            return result.answer(document_id=document_id, **result.placement(document, document.moved_to))

    # SQLite's readers wait for nobody, and the hop to a thread costs nearly as much as the look-up.
    if chosen.database.engine.dialect.name == "sqlite":
        return look_up()
    return await to_thread.run_sync(look_up, limiter=_LOOK_UPS)
