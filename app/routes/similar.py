from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from app.choosing import Chosen
from app.filtering import Filtered, matching
from app.results import Answer, Result, reason_of
from app.routes.predict import Text, Vector, assign
from models.fitted.assignments import REASONS

router = APIRouter(prefix="/similar", tags=["results"])
_MOST = 1000
Top = Annotated[int, Query(ge=1, le=_MOST, description="How many documents.")]


class SimilarRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text = Field(examples=["I was charged twice."])
    embedding: Vector | None = Field(None, description='For `encoder: "provided"`.')
    top: int | None = Field(None, ge=1, le=_MOST, description="The same as the query's `top`.")


class Neighbour(BaseModel):
    document_id: str
    score: float = Field(description="The cosine of the two embeddings.")
    cluster: int | None
    name: str | None
    snippet: str | None


class Neighbours(Answer):
    items: list[Neighbour]
    reason: str | None = Field(description="Why the text has no embedding, and so no neighbours.")


@router.post("", response_model=Neighbours)
def similar_to_text(request: SimilarRequest, chosen: Chosen, filtered: Filtered, top: Top = 10) -> Any:
    """The documents most like a text."""
    with chosen.open() as result:
        assigned = assign(result, [request.text], None if request.embedding is None else [request.embedding])
        nearest = result.embeddings.nearest(
            assigned.embeddings[0], request.top or top, among=matching(result, filtered.of(result))
        )
        return result.answer(items=_neighbours(result, nearest), reason=REASONS[assigned.reasons[0]])


@router.get("/{document_id:path}", response_model=Neighbours)
def similar_to_document(document_id: str, chosen: Chosen, filtered: Filtered, top: Top = 10) -> Any:
    """The documents most like a stored one, which is not among them."""
    with chosen.open_at(document_id) as (result, document):
        index = result.embeddings
        [vector] = index.vectors_at([document.position])
        nearest = index.nearest(vector, top, but=document.position, among=matching(result, filtered.of(result)))
        return result.answer(items=_neighbours(result, nearest), reason=reason_of(document))


def _neighbours(result: Result, nearest: list[tuple[int, float]]) -> list[Neighbour]:
    rows = result.documents.snippets_at([position for position, _ in nearest])
    return [
        Neighbour(document_id=row.id, score=score, snippet=row.snippet, **result.named_cluster(row))
        for position, score in nearest
        if (row := rows.get(position))
    ]
