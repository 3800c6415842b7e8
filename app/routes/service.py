"""What the service says about itself."""

from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from app.dependencies import Store
from app.paging import Page
from models.algorithms.registry import ALGORITHMS
from store import jobs

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


class Algorithm(BaseModel):
    name: str
    summary: str
    params: dict[str, Any] = Field(description="The JSON Schema of its `params`.")
    capabilities: list[str]


class AlgorithmPage(Page[Algorithm]):
    pass


@router.get("/health")
def get_health(database: Store) -> Health:
    """200 when the service can take and answer requests, else 503 with the reason."""
    with database.read() as connection:
        jobs.any_queued(connection)
    return Health(status="ok")


@router.get("/algorithms")
def list_algorithms() -> AlgorithmPage:
    shared = ["clusters", "topics", "predict", "embeddings", "similar", "auto_k"]
    items = [
        Algorithm(
            name=name,
            summary=algorithm.summary,
            params=algorithm.params.model_json_schema(),
            capabilities=shared + ["topics_by_dimension"] * algorithm.has_dimension_topics,
        )
        for name, algorithm in ALGORITHMS.items()
    ]
    return AlgorithmPage(items=items, next_cursor=None)


@router.get("/", include_in_schema=False)
def home() -> RedirectResponse:
    return RedirectResponse("docs")
