"""Sends a request, and again where that may help.

Every request is safe to repeat: those that create carry an Idempotency-Key, and the rest change nothing more.
"""

import json
import os
import random
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any, Self
from urllib.parse import quote

import httpx

from shoal_client.downloads import Download
from shoal_client.errors import NotFoundError, ShoalError, UnavailableError, UnreachableError, error_in
from shoal_client.files import rereadable

_DEFAULT_URL = "http://127.0.0.1:8000"
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 60
_BROKEN_CONNECTION = httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError


def path(template: str, *ids: str) -> str:
    """Dots are escaped too, or the id `..` would lead to another route."""
    if "" in ids:
        raise ValueError("An id cannot be empty.")
    return template.format(*(quote(str(each), safe="").replace(".", "%2E") for each in ids))


class Transport:
    def __init__(self, url: str | None = None, key: str | None = None, *, retries: int = 5, **settings: Any) -> None:
        """`url` and `key` default to SHOAL_URL and SHOAL_API_KEY. `settings`, such as `verify`, go to httpx.Client."""
        address = _address(url or os.environ.get("SHOAL_URL") or _DEFAULT_URL)
        defaults: dict[str, Any] = {
            # The answer to a large upload comes once all of it is stored.
            "timeout": httpx.Timeout(600, connect=10),
            # A proxy cannot reach this machine's loopback.
            "trust_env": address.host not in ("localhost", "127.0.0.1", "::1"),
        }
        self._http = httpx.Client(base_url=address, **defaults | settings)
        if key := (key or os.environ.get("SHOAL_API_KEY", "")).strip():
            self._http.headers["Authorization"] = f"Bearer {key}"
        self._retries = retries

    @property
    def url(self) -> str:
        return str(self._http.base_url.copy_with(userinfo=b"")).rstrip("/")

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: str, route: str, query: Mapping[str, Any] = {}, **parts: Any) -> Any:
        """`parts` may be `json` or `form`, and `idempotency_key`, where None stands for a new one."""
        request: dict[str, Any] = {"params": _given(query), "headers": {}}
        if "idempotency_key" in parts:
            request["headers"]["Idempotency-Key"] = parts["idempotency_key"] or str(uuid.uuid4())
        if "json" in parts:
            # The service takes NaN and lone surrogates, which httpx's own encoding refuses.
            request["content"] = json.dumps(parts["json"], default=as_json)
            request["headers"]["Content-Type"] = "application/json"
        with ExitStack() as stack:
            if "form" in parts:
                fields = _given(parts["form"])
                request["files"] = {"file": stack.enter_context(rereadable(fields.pop("file")))}
                request["data"] = {name: _form_field(value) for name, value in fields.items()}
            return self._retrying(method, route, request, _decoded)

    def _download(self, method: str, route: str, query: Mapping[str, Any] = {}) -> Download:
        return Download(lambda file: self._retrying(method, route, {"params": _given(query)}, partial(_copy, file)))

    def _retrying(self, method: str, route: str, request: dict[str, Any], read: Callable[[httpx.Response], Any]) -> Any:
        attempt = 0
        while True:
            pause = _FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.75, 1.25)
            error: ShoalError
            try:
                with self._http.stream(method, route, **request) as response:
                    if response.is_success:
                        return read(response)
                    response.read()
            except httpx.RequestError as cause:
                error = UnreachableError(f"No answer from Shoal at {self.url}: {str(cause) or type(cause).__name__}.")
                error.__cause__, may_pass = cause, isinstance(cause, _BROKEN_CONNECTION)
            else:
                error = error_in(response)
                # An earlier attempt has deleted it, and its answer was lost.
                if attempt and method == "DELETE" and isinstance(error, NotFoundError):
                    return None
                may_pass = isinstance(error, UnavailableError)
                with suppress(ValueError):
                    pause = max(pause, float(response.headers.get("retry-after", 0)))
            if not may_pass or attempt >= self._retries:
                raise error
            time.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
            attempt += 1


def as_json(value: Any) -> Any:
    """For what NumPy, pandas and polars hand out, and for dates."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for conversion in "isoformat", "tolist", "to_list":
        if hasattr(value, conversion):
            return getattr(value, conversion)()
    return str(value)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url if "://" in url else f"http://{url}")
        if address.host and address.scheme in ("http", "https") and (address.port or 0) < 2**16:
            return address
    raise ValueError("The service's address must be like http://localhost:8000.")


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _form_field(value: Any) -> Any:
    """A list of strings repeats its field, and other structures go as JSON."""
    is_list = isinstance(value, list | tuple)
    if isinstance(value, dict) or (is_list and not all(isinstance(item, str) for item in value)):
        return json.dumps(value, default=as_json)
    return value if is_list or isinstance(value, bool) else str(value)


def _decoded(response: httpx.Response) -> Any:
    try:
        return json.loads(content) if (content := response.read()) else None
    except ValueError:
        raise error_in(response) from None


def _copy(file: IO[bytes], response: httpx.Response) -> None:
    file.seek(0)
    file.truncate()
    file.writelines(response.iter_bytes())
