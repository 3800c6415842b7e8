"""An answer that is a file."""

import io
import json
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from shoal_client.files import Location, replacing


class Download:
    """Each method fetches it, and starts again if the connection breaks."""

    def __init__(self, fetch_into: Callable[[IO[bytes]], object]) -> None:
        self._fetch_into = fetch_into

    def save(self, path: Location) -> None:
        """The file is written whole or not at all."""
        with replacing(path) as file:
            self._fetch_into(file)

    def read(self) -> bytes:
        self._fetch_into(content := io.BytesIO())
        return content.getvalue()

    def rows(self) -> Iterator[dict[str, Any]]:
        """The lines of JSON Lines, one in memory at a time."""
        with tempfile.TemporaryFile() as file:
            self._fetch_into(file)
            file.seek(0)
            yield from map(json.loads, file)
