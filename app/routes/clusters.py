from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.results import Answer, Chosen, Placement
from store import fits

router = APIRouter(prefix="/clusters", tags=["results"])
_WORDS = 10


class Example(BaseModel):
    document_id: str
    snippet: str | None


class Cluster(BaseModel):
    id: int
    name: str
    size: int
    words: list[str]
    examples: list[Example] = Field(description="Typical members with distinct texts.")


class Clusters(Answer):
    items: list[Cluster]


class DocumentCluster(Placement, Answer):
    document_id: str


@router.get("", response_model=Clusters)
def list_clusters(chosen: Chosen) -> Any:
    """All clusters, the largest first."""
    with chosen.open() as result:
        components = fits.components(result.connection, result.model.fit_key)
        examples = result.documents.snippets_of([example for part in components for example in part.examples])
        items = [
            Cluster(
                id=result.clusters[part.number][0],
                name=result.clusters[part.number][1],
                size=part.size,
                words=[word for word, _ in part.words[:_WORDS]],
                examples=[
                    Example(document_id=at, snippet=examples[at].snippet) for at in part.examples if at in examples
                ],
            )
            for part in components
        ]
        return result.answer(items=items)


@router.get("/{document_id:path}", response_model=DocumentCluster)
def get_document_cluster(document_id: str, chosen: Chosen) -> Any:
    """The cluster of one document, by the document's id."""
    with chosen.open() as result:
        return result.answer(document_id=document_id, **result.placement(result.document(document_id)))
