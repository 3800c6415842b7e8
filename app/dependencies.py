"""What routes are handed. All are async, which spares each request a hop to a thread."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request
from fastapi.dependencies.models import Dependant
from sqlalchemy import Connection

from app.problems import ProblemError
from store import corpora
from store.database import Database

Found = TypeVar("Found")


async def _database(request: Request) -> Any:
    return request.app.state.database


async def _wake(request: Request) -> Any:
    return request.app.state.wake


async def _workspace(request: Request) -> Any:
    return request.scope["caller"].workspace


async def refuse_unknown_parameters(request: Request) -> None:
    """`?k=5` or `?model_id=` would otherwise be ignored, and the answer be to another question."""
    if request.query_params:
        known = _query_names(request.scope["route"].dependant)
        # Lists that are never paged let `limit` pass, and names such as `_` only defeat caches.
        if unknown := [name for name in request.query_params if name not in (*known, "limit") and name[:1] != "_"]:
            takes = ", ".join(known) or "no query parameters"
            raise ProblemError("invalid_request", f"{unknown[0][:100]}: is not known here. This route takes {takes}.")


def _query_names(dependant: Dependant) -> list[str]:
    inherited = [name for dependency in dependant.dependencies for name in _query_names(dependency)]
    return inherited + [parameter.alias for parameter in dependant.query_params]


Store = Annotated[Database, Depends(_database)]
Wake = Annotated[Callable[[], None], Depends(_wake)]
Workspace = Annotated[int, Depends(_workspace)]
_LISTED_AT = {
    "corpus": "/corpora",
    "job": "/jobs",
    "model": "/models",
    "document": "/documents",
    "cluster": "/clusters",
    "comparison": "/comparisons",
}


def found(row: Found | None, kind: str, wanted: object) -> Found:
    if row is None:
        raise ProblemError(f"{kind}_not_found", f"There is no {kind} {wanted!r}. GET {_LISTED_AT[kind]} lists them.")
    return row


OfCorpus = Annotated[str | None, Query(description="Only this corpus's.")]


def key_of_corpus(connection: Connection, workspace: int, corpus_id: str | None) -> int | None:
    return (
        None
        if corpus_id is None
        else int(found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id).key)
    )
