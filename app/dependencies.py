"""What routes are handed. All are async, which spares each request a hop to a thread."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from app.problems import ProblemError
from store.database import Database
from store.tables import DEFAULT_WORKSPACE

Found = TypeVar("Found")


async def _database(request: Request) -> Any:
    return request.app.state.database


async def _wake(request: Request) -> Any:
    return request.app.state.wake


async def _workspace() -> int:
    return DEFAULT_WORKSPACE


Store = Annotated[Database, Depends(_database)]
Wake = Annotated[Callable[[], None], Depends(_wake)]
Workspace = Annotated[int, Depends(_workspace)]
_LISTED_AT = {
    "corpus": "/corpora",
    "job": "/jobs",
    "model": "/models",
    "document": "/documents",
    "cluster": "/clusters",
}


def found(row: Found | None, kind: str, wanted: object) -> Found:
    if row is None:
        raise ProblemError(f"{kind}_not_found", f"There is no {kind} {wanted!r}. GET {_LISTED_AT[kind]} lists them.")
    return row
