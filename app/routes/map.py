from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import memory
from app.choosing import Chosen
from app.filtering import Filtered, matching
from app.memory import remembered
from app.results import Answer, Result
from models.arrays import Floats, Integers
from models.sampling import scattered

router = APIRouter(tags=["results"])
_MOST_POINTS = 20_000


class Point(BaseModel):
    document_id: str
    x: float
    y: float
    cluster: int | None
    label: str | None


class Map(Answer):
    items: list[Point] = Field(description="In random order. A lower `limit` gives the first of the same points.")
    total: int = Field(description="How many documents have an embedding, and could be shown.")


@router.get("/map", response_model=Map)
def get_map(
    chosen: Chosen,
    filtered: Filtered,
    limit: Annotated[int, Query(ge=1, le=_MOST_POINTS, description="The most documents.")] = 5000,
) -> Any:
    """The documents, or a sample of them, on a plane: t-SNE of their embeddings. A filter moves no point."""
    with chosen.open() as result:
        positions, places, total = _lay_out(result)
        shown = np.arange(len(positions))[:limit]
        if (among := matching(result, filtered.of(result))) is not None:
            shown = shown[np.isin(positions[shown], among)]
        rows = result.documents.named_at(positions[shown].tolist())
        items = [
            {"document_id": row.id, "x": x, "y": y, "label": row.label} | result.named_cluster(row)
            for position, (x, y) in zip(positions[shown].tolist(), places[shown].tolist(), strict=True)
            if (row := rows.get(position))
        ]
        return result.answer(items=items, total=total)


@remembered(16, memory.ASSIGNMENTS)
def _lay_out(result: Result) -> tuple[Integers, Floats, int]:
    from models.analyses.tsne import lay_out

    placed = result.placements.positions[result.placements.components >= 0]
    sample = scattered(placed)[:_MOST_POINTS]
    return sample, lay_out(result.embeddings.vectors_at(sample)).astype(np.float64).round(3), len(placed)
