"""What a writer needs of a table."""

from collections.abc import Iterator
from typing import Any, Protocol


class Rows(Protocol):
    header: list[str]

    def batches(self) -> Iterator[list[list[Any]]]:
        """Each call starts at the first row. A cell is a str, bool, int, float, list, dict or None."""
