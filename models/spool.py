"""Blocks that are too many to hold, kept in a temporary file for as long as anything refers to them."""

import pickle
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

_Block = TypeVar("_Block")
_BYTES_IN_MEMORY = 64 * 2**20


class Spool(Generic[_Block]):
    """The file has no name, so only this process writes what it unpickles, and a crash leaves nothing behind."""

    def __init__(self, blocks: Iterable[_Block]) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = []
        for block in blocks:
            self._starts.append(self._file.tell())
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[_Block]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)
