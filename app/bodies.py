"""Routes that take documents as JSON or as a file.

FastAPI can describe only one body for a route, so the two are read and described by hand.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.datastructures import FormData

from app.problems import ProblemError

Outcome = TypeVar("Outcome")


def json_or_file(json: type[BaseModel], file: type[BaseModel]) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    schemas = {"application/json": json, "multipart/form-data": file}
    content = {kind: {"schema": {"$ref": f"#/components/schemas/{each.__name__}"}} for kind, each in schemas.items()}
    return {"requestBody": {"required": True, "content": content}}


async def body_of(request: Request) -> bytes | FormData:
    """It is read once, however often this is called."""
    return await request.form(max_files=1) if _kind(request) == "multipart/form-data" else await request.body()


async def with_body(request: Request, handle: Callable[[bytes | FormData], Outcome]) -> Outcome:
    """`handle` runs in a thread, while an uploaded file is open."""
    if _kind(request) not in ("application/json", "multipart/form-data"):
        detail = "Send JSON with `Content-Type: application/json`, or a file as in `curl -F file=@tickets.csv`."
        raise ProblemError("unsupported_media_type", detail)
    try:
        return await run_in_threadpool(handle, await body_of(request))
    finally:
        await request.close()


def _kind(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()
