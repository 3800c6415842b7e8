"""The OpenAPI document, beyond what FastAPI reads from the routes."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from app.problems import Problem
from app.submission import AdditionFile, AdditionJson, CorpusFile, CorpusJson

_BODIES = CorpusJson, CorpusFile, AdditionJson, AdditionFile


def complete_openapi(app: FastAPI, needs_key: bool) -> None:
    """Adds what no route's signature shows: the problem, the bodies that are read by hand, and the key."""
    from_routes = app.openapi

    def openapi() -> dict[str, Any]:
        document = from_routes()
        _, extra = models_json_schema(
            [(Problem, "serialization"), *((body, "validation") for body in _BODIES)],
            ref_template="#/components/schemas/{model}",
        )
        document["components"]["schemas"] |= extra["$defs"]
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}] if needs_key else [{}, {"key": []}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
