"""Answers that are files."""

from typing import Any


def download_of(media_types: dict[str, str]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    return {
        200: {"content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in media_types.values()}}
    }


def download_headers(model_id: str, filename: str) -> dict[str, str]:
    return {
        "Content-Disposition": f'attachment; filename="{filename}"',
        "X-Content-Type-Options": "nosniff",
        "Shoal-Model-Id": model_id,
    }
