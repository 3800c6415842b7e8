"""A model's map and clusters as one HTML file that needs no service and no network."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from typing import Any

from app.page.assets import STATIC, bokeh_scripts

_LIBRARY = "bokeh.min.js", "bokeh-api.min.js"
_STYLES = "base", "explore"
# Each comes after those that it imports. They are joined into one scope, so their top-level names differ.
_MODULES = (
    *(
        f"shared/{name}"
        for name in ("dom", "format", "colours", "plot", "map-dots", "map-labels", "map", "cluster-list")
    ),
    "report",
)
_IMPORT_OR_EXPORT = re.compile(r"^import [^;]+;$|^export ", re.MULTILINE)
_SNIPPET_CHARACTERS = 300


def render_report(
    title: str,
    model: dict[str, Any],
    clusters: list[dict[str, Any]],
    points: list[dict[str, Any]] | None,
    snippets: dict[str, str],
) -> str:
    """From the answer of /models/{id}, the items of /clusters and of /map, and texts by document id.

    Of the texts, only the beginnings of those on the map are kept. Without points there is no map.
    """
    shown = [
        {name: point[name] for name in ("document_id", "x", "y", "cluster", "label")}
        | {"snippet": (snippets.get(point["document_id"]) or "")[:_SNIPPET_CHARACTERS]}
        for point in points or []
    ]
    about = {name: model[name] for name in ("algorithm", "created_at", "metrics")}
    # With no "<", nothing in the data can end its element.
    content = json.dumps({"title": title, "model": about, "clusters": clusters, "points": shown}).replace(
        "<", r"\u003c"
    )
    library = [(bokeh_scripts() / name).read_text("utf-8") for name in _LIBRARY if shown]
    own = "".join(_IMPORT_OR_EXPORT.sub("", (STATIC / f"{name}.js").read_text("utf-8")) for name in _MODULES)
    hashes = " ".join(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in [*library, own])
    policy = f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
    styles = "".join((STATIC / f"styles/{name}.css").read_text("utf-8") for name in _STYLES)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title).encode("ascii", "xmlcharrefreplace").decode()}</title>
<link rel="icon" href="data:image/svg+xml;base64,{b64encode((STATIC / "icon.svg").read_bytes()).decode()}">
<style>{styles}</style>
<body>
<noscript><p class="state">This report needs JavaScript.</p></noscript>
<script type="application/json" id="content">{content}</script>
{"".join(f"<script>{script}</script>" for script in library)}
<script type="module">{own}</script>
</html>
"""
