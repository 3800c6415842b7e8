"""Turns whatever a route raises into a problem response."""

import logging
from typing import Any

import psycopg
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy import exc
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.problems import ProblemError, problem_response
from models.errors import ModelError

_LISTED_FAULTS = 5
_logger = logging.getLogger(__name__)


def handle_errors(app: FastAPI) -> None:
    handlers: dict[type[Exception], Any] = {
        ProblemError: _named,
        ModelError: _named,
        RequestValidationError: _invalid,
        HTTPException: _from_framework,
        ClientDisconnect: _disconnected,
        **dict.fromkeys([exc.OperationalError, exc.InterfaceError, exc.TimeoutError], _database_down),
        psycopg.OperationalError: _database_down,
        Exception: _unexpected,
    }
    for kind, handler in handlers.items():
        app.add_exception_handler(kind, handler)


async def _named(_: Request, error: ProblemError | ModelError) -> Response:
    return problem_response(error.code, error.detail)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Never echoes the input, which may be huge, or hold what JSON cannot."""
    faults = error.errors()
    if faults[0]["type"] == "json_invalid":
        return problem_response("malformed_request", f"The body is not valid JSON: {faults[0]['ctx']['error']}.")
    if isinstance(faults[0].get("input"), bytes):
        return problem_response("unsupported_media_type", "Send JSON, with `Content-Type: application/json`.")
    lines = []
    for fault in faults[:_LISTED_FAULTS]:
        place = ".".join(str(part)[:100] for part in fault["loc"] if part not in ("body", "query"))
        message = "is not a known field" if fault["type"] == "extra_forbidden" else fault["msg"]
        lines.append(f"{place}: " * bool(place) + message.removeprefix("Value error, "))
    if len(faults) > _LISTED_FAULTS:
        lines.append(f"and {len(faults) - _LISTED_FAULTS} more")
    return problem_response("invalid_request", "; ".join(lines) + ".")


async def _from_framework(request: Request, error: HTTPException) -> Response:
    code, detail = {
        404: ("not_found", "There is no such route. /docs lists them."),
        405: ("method_not_allowed", f"This route does not take {request.method}. /docs lists what it takes."),
        413: ("too_large", "The body is over the size limit. Send a large corpus as a file."),
    }.get(error.status_code, ("malformed_request", f"The request cannot be read: {error.detail}"))
    return problem_response(code, detail, dict(error.headers or {}))


async def _disconnected(_: Request, __: ClientDisconnect) -> Response:
    return problem_response("malformed_request", "The body ended early.")


async def _database_down(_: Request, error: Exception) -> Response:
    _logger.warning("The database failed: %s", getattr(error, "orig", error))
    detail = "The database cannot be reached, is busy or is full. Try again shortly."
    return problem_response("database_unavailable", detail, {"Retry-After": "5"})


async def _unexpected(_: Request, error: Exception) -> Response:
    return problem_response("internal_error", f"Shoal failed with {type(error).__name__}. Its log has the details.")
