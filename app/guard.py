"""Turns requests away before their bodies are read: foreign hosts and origins, missing keys, too many bytes."""

import re
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.problems import problem_response

MOST_FILE_BYTES = 4 * 2**30
# JSON is parsed whole, and files are streamed.
MOST_JSON_BYTES = 512 * 2**20
_OPEN_PATHS = re.compile(r"/health|/docs|/openapi\.json|/static-offline-docs/[\w.-]+")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:/@\[\]]+))(?::\d+)?")


@dataclass(frozen=True)
class Access:
    api_key: str | None = None
    hosts: frozenset[str] = frozenset()
    """The names that the service answers to, beside loopback's."""
    any_host: bool = False


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        is_file = scope["path"].startswith("/corpora") and headers.get("content-type", "").startswith("multipart/")
        limit = MOST_FILE_BYTES if is_file else MOST_JSON_BYTES
        refusal = self._foreign(headers) or self._keyless(scope, headers) or _unreadable(scope, headers, limit)
        return await (refusal or RequestBodyLimitMiddleware(self._app, limit))(scope, receive, send)

    def _foreign(self, headers: Headers) -> Response | None:
        """Any web page can make a browser send a form to localhost, or point its own name there."""
        host = headers.get("host", "").lower()
        name = _host_name(host)
        if not (self._access.any_host or is_loopback(name) or name in self._access.hosts):
            return problem_response("foreign_host", f"Shoal does not answer to {host!r}. See SHOAL_ALLOWED_HOSTS.")
        if (origin := headers.get("origin")) is not None:
            site = origin.lower().partition("://")[2]
            # A proxy in front may rewrite Host, but leaves Origin as the public name.
            if not site or (site != host and _host_name(site) not in self._access.hosts):
                return problem_response("foreign_origin", f"Pages from {origin!r} may not call this service.")
        return None

    def _keyless(self, scope: Scope, headers: Headers) -> Response | None:
        if self._access.api_key is None or _OPEN_PATHS.fullmatch(scope["path"]):
            return None
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and compare_digest(key.strip().encode("latin-1"), self._access.api_key.encode()):
            return None
        detail = "Send the service's key as `Authorization: Bearer KEY`."
        return problem_response("unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _host_name(host: str) -> str:
    match = _HOST.fullmatch(host)
    return match[1] or match[2] if match else ""


def _unreadable(scope: Scope, headers: Headers, limit: int) -> Response | None:
    if int(headers.get("content-length", 0)) > limit:
        detail = f"The body is over {limit // 2**20} MiB. A file upload may have {MOST_FILE_BYTES // 2**20} MiB."
        return problem_response("too_large", detail)
    # Postgres refuses NUL, and the router would match "a\n" as "a".
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        return problem_response("malformed_request", "The address holds a NUL character, which no id has.")
    if "\n" in scope["path"]:
        return problem_response("malformed_request", "A path cannot carry a line break. Use GET /documents?id=.")
    return None
