"""Gives each request an id, a line in the log and a place in the metrics. None holds its path's ids or its query."""

import logging
import re
from http import HTTPMethod
from random import randbytes
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.problems import problem_response

_REQUEST_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)
_BUCKETS = 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60
_logger = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = "method", "route"
        self._requests = Counter("shoal_requests", "Requests answered.", (*labels, "status"), registry=registry)
        self._seconds = Histogram("shoal_request_seconds", "Their time.", labels, buckets=_BUCKETS, registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given, started = Headers(scope=scope).get("x-request-id", ""), perf_counter()
        fields: dict[str, object] = {"request_id": given if _REQUEST_ID.fullmatch(given) else randbytes(8).hex()}

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Request-Id"], fields["status"] = str(fields["request_id"]), message["status"]
                kind, _, made = headers.get("location", "/").strip("/").partition("/")
                if kind in ("jobs", "comparisons"):
                    fields[f"{kind[:-1]}_id"] = made
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            _logger.exception("A request failed.", extra={"request_id": fields["request_id"]})
            if "status" in fields:
                raise  # The server breaks the download off, so that nobody takes it for whole.
            detail = f"Shoal failed with {type(error).__name__}. Its log has the details under {fields['request_id']}."
            await problem_response("internal_error", detail)(scope, receive, noting)
        finally:
            self._note(scope, fields, perf_counter() - started)

    def _note(self, scope: Scope, fields: dict[str, object], seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route, status = getattr(scope.get("route"), "path_format", "none"), str(fields.get("status", "none"))
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        # Polling and reading would drown the rest.
        is_routine = status < "400" and (method == "GET" or route in ("/predict", "/similar"))
        if _logger.isEnabledFor(level := logging.DEBUG if is_routine else logging.INFO):
            key_id = getattr(scope.get("caller"), "key_id", None)
            more = {"method": method, "route": route, "seconds": round(seconds, 4), "key_id": key_id}
            _logger.log(level, "A request was answered.", extra=fields | more)
