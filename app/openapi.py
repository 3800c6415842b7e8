"""The OpenAPI document, beyond what FastAPI reads from the routes."""

from functools import cache
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from app.openapi_examples import EXAMPLES
from app.openapi_texts import INTRODUCTION, NOTES, SUMMARIES, TAGS
from app.problems import Problem
from app.submission import AdditionFile, AdditionJson, CorpusFile, CorpusJson

_BODIES = CorpusJson, CorpusFile, AdditionJson, AdditionFile
_BYTES = {"type": "string", "format": "binary"}


def complete_openapi(app: FastAPI, needs_key: bool) -> None:
    """Adds what no route's signature shows: the problem, the bodies that are read by hand, the key, and prose."""
    from_routes = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        document = from_routes()
        _, extra = models_json_schema(
            [(Problem, "serialization"), *((body, "validation") for body in _BODIES)],
            ref_template="#/components/schemas/{model}",
        )
        document["components"]["schemas"] |= extra["$defs"]
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}] if needs_key else [{}, {"key": []}]
        document["info"]["description"] = INTRODUCTION
        document["tags"] = [{"name": name, "description": description} for name, description in TAGS.items()]
        for name, schema in document["components"]["schemas"].items():
            _complete_schema(name, schema)
        for operations in document["paths"].values():
            for operation in operations.values():
                _complete_operation(operation)
        _constants_as_enums(document)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _complete_schema(name: str, schema: dict[str, Any]) -> None:
    if name in EXAMPLES:
        schema["examples"] = [EXAMPLES[name]]
    for field in schema.get("properties", {}).values():
        # A title only repeats the field's name, and generators make clashing class names of them.
        field.pop("title", None)
        if "contentMediaType" in field:
            field["format"] = "binary"  # The older way to say so, and the only one that generators know.


def _complete_operation(operation: dict[str, Any]) -> None:
    name = operation["operationId"]
    operation["summary"] = SUMMARIES.get(name, operation["summary"].capitalize())
    operation["description"] = f"{operation.get('description', '')} {NOTES.get(name, '')}".strip()
    for parameter in operation.get("parameters", []):
        parameter["schema"].pop("title", None)
    for status, response in operation["responses"].items():
        if response["description"] == "Successful Response":
            response["description"] = HTTPStatus(int(status)).phrase
        # A generated client reads the first media type that it knows, and would decode a workbook as if it were CSV.
        if len(response.get("content", {})) > 1:
            response["content"] = {"application/octet-stream": {"schema": _BYTES}} | response["content"]
        elif "text/plain" in response.get("content", {}):
            response["content"]["text/plain"]["schema"] = {"type": "string"}


def _constants_as_enums(part: Any) -> None:
    """They mean the same, but openapi-python-client cannot read a number where "auto" is the constant beside it."""
    if isinstance(part, dict) and "const" in part:
        part["enum"] = [part.pop("const")]
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _constants_as_enums(inner)
