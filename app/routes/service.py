"""What the service says about itself."""

import asyncio
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from app.dependencies import Store
from app.paging import Page
from app.problems import ProblemError
from models.algorithms.registry import ALGORITHMS
from store import jobs

router = APIRouter(tags=["service"])
_HEALTH_SECONDS = 3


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
async def get_health(database: Store) -> Health:
    """200 when the service can take and answer requests, else 503 with the reason."""

    def ask() -> None:
        with database.read() as connection:
            jobs.any_queued(connection)

    try:
        # On asyncio's threads, since a frozen database holds up all of FastAPI's.
        await asyncio.wait_for(asyncio.to_thread(ask), _HEALTH_SECONDS)
    except TimeoutError:
        raise ProblemError("database_unavailable", f"The database gave no answer in {_HEALTH_SECONDS} s.") from None
    return Health(status="ok")


@router.get("/algorithms")
def list_algorithms() -> AlgorithmPage:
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
    return AlgorithmPage(items=items, next_cursor=None)


@router.get("/", include_in_schema=False)
def home() -> RedirectResponse:
    return RedirectResponse("docs")
