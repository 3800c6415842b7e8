"""What the service says about itself."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.limits import Limited
from app.paging import Page
from models.algorithms.registry import ALGORITHMS

router = APIRouter(tags=["service"])


class Algorithm(BaseModel):
    name: str
    summary: str
    params: dict[str, Any] = Field(description="The JSON Schema of its `params`.")
    capabilities: list[str]


class AlgorithmPage(Page[Algorithm]):
    encoders: list[str] = Field(description="The names that `encoder` may be, beside auto, none and provided.")


@router.get("/algorithms")
def list_algorithms(limits: Limited) -> AlgorithmPage:
    items = [
        Algorithm(
            name=name,
            summary=algorithm.summary,
            params=algorithm.params.model_json_schema(),
            capabilities=[
                *["clusters", "topics", "predict", "auto_k"],
                *["embeddings", "similar", "map"] * algorithm.has_embeddings,
                *["topics_by_dimension"] * algorithm.has_dimension_topics,
                *["encoder"] * algorithm.params().reads_vectors,
                *["categories", "continuing"] * algorithm.params().takes_guidance,
            ],
        )
        for name, algorithm in ALGORITHMS.items()
    ]
    return AlgorithmPage(items=items, next_cursor=None, encoders=list(limits.encoders))
