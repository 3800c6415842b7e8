"""Turns requests away before their bodies are read: foreign hosts and origins, missing keys, too many bytes."""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access import Access, Callers
from app.errors import database_down
from app.problems import problem_response
from store.database import OUTAGES, Database

# JSON is parsed whole, and files are streamed.
_MOST_JSON_MIB, _MOST_OPTIONS_MIB = 512, 32
_TAKES_DOCUMENTS = re.compile(r"/corpora(/[^/]*/documents)?")
_ONLY_ASKS = "/predict", "/similar"
_OPEN_PATHS = re.compile(r"/|/static/[\w./-]+|/health|/docs|/openapi\.json|/static-offline-docs/[\w.-]+")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:/@\[\]]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, database: Database, access: Access, upload_mib: int) -> None:
        self._app, self._access, self._upload_mib = app, access, upload_mib
        self._callers = Callers(database, access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        mib = self._most_mib(scope["path"], headers)
        refusal = self._foreign(headers) or await self._unentitled(scope, headers) or _unreadable(scope, headers, mib)
        return await (refusal or RequestBodyLimitMiddleware(self._app, mib * 2**20))(scope, receive, send)

    def _most_mib(self, path: str, headers: Headers) -> int:
        takes_documents = _TAKES_DOCUMENTS.fullmatch(path)
        if takes_documents and headers.get("content-type", "").lower().startswith("multipart/"):
            return self._upload_mib
        return min(self._upload_mib, _MOST_JSON_MIB if takes_documents or path in _ONLY_ASKS else _MOST_OPTIONS_MIB)

    def _foreign(self, headers: Headers) -> Response | None:
        """Any web page can make a browser send a form to localhost, or point its own name there."""
        host = headers.get("host", "").lower()
        name = _host_name(host)
        # A key already defeats DNS rebinding, and a public service cannot know the names that it is reached by.
        any_host = self._access.is_public and not self._access.hosts
        if not (any_host or is_loopback(name) or name in self._access.hosts):
            return problem_response("foreign_host", f"Shoal does not answer to {host!r}. See SHOAL_ALLOWED_HOSTS.")
        if (origin := headers.get("origin")) is not None:
            site = origin.lower().partition("://")[2]
            # A proxy in front may rewrite Host, but leaves Origin as the public name.
            if not site or (site != host and _host_name(site) not in self._access.hosts):
                return problem_response("foreign_origin", f"Pages from {origin!r} may not call this service.")
        return None

    async def _unentitled(self, scope: Scope, headers: Headers) -> Response | None:
        if _OPEN_PATHS.fullmatch(scope["path"]):
            return None
        scheme, _, key = headers.get("authorization", "").partition(" ")
        try:
            caller = await self._callers.of(key.strip().encode("latin-1") if scheme.lower() == "bearer" else b"")
        except OUTAGES as error:
            return database_down(error)
        if caller is None:
            detail = "Send a key that is in force as `Authorization: Bearer KEY`."
            return problem_response("unauthorized", detail, {"WWW-Authenticate": "Bearer"})
        scope["caller"] = caller
        if not (caller.can_write or scope["method"] in ("GET", "HEAD") or scope["path"] in _ONLY_ASKS):
            return problem_response("read_only_key", "This key can read and predict, but not change. Use another.")
        return None


def _host_name(host: str) -> str:
    match = _HOST.fullmatch(host)
    return match[1] or match[2] if match else ""


def _unreadable(scope: Scope, headers: Headers, most_mib: int) -> Response | None:
    if int(headers.get("content-length", 0)) > most_mib * 2**20:
        return problem_response("too_large", f"The body is over {most_mib:,} MiB. Send less, or send it as a file.")
    # Postgres refuses NUL, and the router would match "a\n" as "a".
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        return problem_response("malformed_request", "The address holds a NUL character, which no id has.")
    if "\n" in scope["path"]:
        return problem_response("malformed_request", "A path cannot carry a line break. Use GET /documents?id=.")
    return None
