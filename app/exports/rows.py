"""What a writer needs: a table to read, and somewhere to write."""

import io
import json
from collections.abc import Iterator
from typing import Any, Protocol


class Rows(Protocol):
    header: list[str]

    def batches(self) -> Iterator[list[list[Any]]]:
        """Each call starts at the first row. A cell is a str, bool, int, float, list, dict or None."""


class Outlet(io.RawIOBase):
    """A file for a library to write to, whose content is sent on as it comes."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, chunk: Any) -> int:
        self._chunks.append(bytes(chunk))
        return len(self._chunks[-1])

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def as_text(cell: Any) -> str:
    """A string as it is, and anything else as JSON."""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
