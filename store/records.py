"""What callers hand to the store."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class NewDocument:
    row: int
    """Where the user finds it in what they sent, for messages: the file's line, or the position in a list."""
    text: str | None
    id: str | None = None
    label: str | None = None
    time: datetime | None = None
    """Always in UTC, with its offset set."""
    metadata: dict[str, Any] = field(default_factory=dict)
    embedding: list[float] | None = None
