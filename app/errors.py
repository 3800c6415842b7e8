"""Turns whatever a route raises into a problem response."""

import errno
import logging
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.cleaning import MOST_NESTING
from app.idempotency import AlreadyAnsweredError
from app.problems import ProblemError, problem_response
from models.errors import ModelError
from store.database import OUTAGES, cause_of

_LISTED_FAULTS = 5
_logger = logging.getLogger(__name__)


def handle_errors(app: FastAPI) -> None:
    handlers: dict[type[Exception], Any] = {
        ProblemError: _named,
        ModelError: _named,
        RequestValidationError: _invalid,
        HTTPException: _from_framework,
        ClientDisconnect: _disconnected,
        AlreadyAnsweredError: _repeated,
        RecursionError: _too_deep,
        OSError: _disk_full,
        **dict.fromkeys(OUTAGES, _database_down),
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
    # FastAPI wraps whatever goes wrong while it reads a body.
    if isinstance(error.__cause__, RecursionError):
        return await _too_deep(request, error.__cause__)
    code, detail = {
        404: ("not_found", "There is no such route. /docs lists them."),
        405: ("method_not_allowed", f"This route does not take {request.method}. /docs lists what it takes."),
        413: ("too_large", "The body is over the size limit. Send a large corpus as a file."),
    }.get(error.status_code, ("malformed_request", f"The request cannot be read: {error.detail}"))
    return problem_response(code, detail, dict(error.headers or {}))


async def _disconnected(_: Request, __: ClientDisconnect) -> Response:
    return problem_response("malformed_request", "The body ended early.")


async def _repeated(_: Request, error: AlreadyAnsweredError) -> Response:
    return error.response


async def _too_deep(_: Request, __: RecursionError) -> Response:
    return problem_response("invalid_request", f"The JSON is nested more than {MOST_NESTING} deep. Flatten it.")


async def _disk_full(_: Request, error: OSError) -> Response:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        raise error
    _logger.warning("The disk of the temporary folder is full.")
    return problem_response("disk_full", "The service's disk is full, and nothing was stored. Try again later.")


async def _database_down(_: Request, error: Exception) -> Response:
    return database_down(error)


def database_down(error: Exception) -> Response:
    _logger.warning("The database failed: %s", cause_of(error))
    return problem_response(
        "database_unavailable", "The database cannot be reached, is busy or is full. Try again shortly."
    )
