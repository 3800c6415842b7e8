"""Serves the page and its files."""

from typing import Any

from fastapi import FastAPI
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from app.page.assets import STATIC, bokeh_scripts

# BokehJS styles its canvases with <style> elements. No script is inline or evaluated.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    # Kept, but checked by ETag on each visit, so that an upgrade never mixes old and new modules.
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Files(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_HEADERS)
        return response


def serve_page(app: FastAPI) -> None:
    """The page is at `/`, and all that it loads is under `/static/`."""
    own = _Files(directory=STATIC)

    async def page(request: Request) -> Response:
        return await own.get_response("index.html", request.scope)

    app.add_route("/", page, include_in_schema=False)
    for path, files in ("/static/bokeh", _Files(directory=bokeh_scripts())), ("/static", own):
        app.mount(path, GZipMiddleware(files, compresslevel=5))
