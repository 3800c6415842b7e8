"""Lets a long step go on where an earlier attempt at the same training left off.

Steps repeat their results, so a new attempt runs the short ones again and meets the long ones in the same order.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from time import monotonic


@dataclass
class Shelf:
    save: Callable[[str, bytes], None]
    load: Callable[[str], bytes]
    """Empty where nothing was saved under the name."""
    seconds: float
    """Between two saves."""
    last_saved: float = field(default_factory=monotonic)
    numbers: Iterator[int] = field(default_factory=count)


_shelf: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


@contextmanager
def kept_on(shelf: Shelf) -> Iterator[None]:
    """Outside such a block, nothing is kept."""
    token = _shelf.set(shelf)
    try:
        yield
    finally:
        _shelf.reset(token)


class Checkpoint:
    """Of one step."""

    def __init__(self, kind: str) -> None:
        self._shelf = _shelf.get()
        self._name = f"{kind}.{next(self._shelf.numbers)}" if self._shelf else ""
        self._is_long = False

    def restore(self, part: int = 0) -> bytes:
        """Empty if there is none."""
        saved = self._shelf.load(f"{self._name}.{part}") if self._shelf else b""
        self._is_long |= bool(saved)
        return saved

    def is_due(self, is_last: bool = False) -> bool:
        """A step that was ever saved is saved at its end too, so that it is not finished again."""
        has_waited = self._shelf is not None and monotonic() - self._shelf.last_saved >= self._shelf.seconds
        return has_waited or (is_last and self._is_long)

    def save(self, state: bytes, part: int = 0) -> None:
        """Replaces what was saved as that part."""
        assert self._shelf
        self._shelf.save(f"{self._name}.{part}", state)
        self._shelf.last_saved, self._is_long = monotonic(), True
