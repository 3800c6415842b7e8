"""Makes values storable, once, so that SQLite and Postgres are handed the same thing."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

MOST_COLUMNS = 2000
MOST_NESTING = 32
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean_text(text: str) -> str:
    """NUL becomes a space, and a lone surrogate the replacement character."""
    return (text if text.isascii() else _SURROGATE.sub("\ufffd", text)).replace("\0", " ")


def is_storable(text: str) -> bool:
    return clean_text(text) == text


def clean_json(value: Any, depth: int = 0) -> Any:
    """Also makes NaN and the infinities null."""
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list):
        return value
    if depth > MOST_NESTING:
        raise ValueError(f"is nested more than {MOST_NESTING} deep")
    if isinstance(value, list):
        return [clean_json(item, depth + 1) for item in value]
    return {clean_text(key): clean_json(item, depth + 1) for key, item in value.items()}


CleanText = Annotated[str, BeforeValidator(clean_json)]
