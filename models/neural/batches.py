"""Documents as torch batches. They are copied to the device once, and each batch is gathered there.

The host keeps the documents' lengths, so it knows each batch's shape without waiting for the device.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from models.arrays import Floats, Integers, Sparse


@dataclass(frozen=True)
class Bags:
    """A sparse (documents, terms) matrix, entry by entry."""

    documents: Tensor
    terms: Tensor
    values: Tensor
    offsets: Tensor  # where each document's entries start


Batch: TypeAlias = list[Bags | Tensor]


class _SparsePart:
    def __init__(self, matrix: Sparse, device: torch.device) -> None:
        starts = matrix.indptr.astype(np.int64)
        self._host_lengths = np.diff(starts)
        self._starts, self._lengths, self._terms, self._values = (
            torch.from_numpy(part).to(device) for part in (starts, self._host_lengths, matrix.indices, matrix.data)
        )

    def take(self, rows: Tensor, host_rows: Integers) -> Bags:
        lengths, total = self._lengths.index_select(0, rows), int(self._host_lengths[host_rows].sum())
        offsets, documents = lengths.cumsum(dim=0) - lengths, torch.repeat_interleave(lengths, output_size=total)
        shifts = self._starts.index_select(0, rows) - offsets
        entries = torch.arange(total, device=rows.device) + shifts.index_select(0, documents)
        return Bags(
            documents, self._terms.index_select(0, entries).long(), self._values.index_select(0, entries), offsets
        )


class _DensePart:
    def __init__(self, array: Floats | Integers, device: torch.device) -> None:
        self._array = torch.from_numpy(array).to(device)

    def take(self, rows: Tensor, host_rows: Integers) -> Tensor:
        return self._array.index_select(0, rows)


class _SequencePart(_DensePart):
    """A batch is only as wide as its longest sequence."""

    def __init__(self, sequences: Integers, device: torch.device) -> None:
        super().__init__(sequences, device)
        self._host_lengths = np.count_nonzero(sequences >= 0, axis=1)

    def take(self, rows: Tensor, host_rows: Integers) -> Tensor:
        return super().take(rows, host_rows)[:, : int(self._host_lengths[host_rows].max(initial=1))]


def _part(array: Sparse | Floats | Integers, device: torch.device) -> _SparsePart | _DensePart:
    if not isinstance(array, np.ndarray):
        return _SparsePart(array, device)
    if array.ndim == 2 and array.dtype.kind == "i":
        return _SequencePart(array.astype(np.int32, copy=False), device)
    return _DensePart(array, device)


class Documents:
    """The arguments of a network's `forward`, each as an array with a row for each document.

    A matrix of integers holds sequences, padded with -1.
    """

    def __init__(self, device: torch.device, *arrays: Sparse | Floats | Integers) -> None:
        self._device, self._count, self._parts = (
            device,
            int(arrays[0].shape[0]),
            [_part(each, device) for each in arrays],
        )
        self._dense = [each for each in arrays if isinstance(each, np.ndarray)]

    def __len__(self) -> int:
        return self._count

    def checksum(self) -> str:
        """Of the dense arrays, which are what earlier steps hand on."""
        return "".join(f"{zlib.crc32(each.tobytes()):08x}" for each in self._dense)

    def shuffled(self, size: int, random: np.random.Generator) -> Iterator[Batch]:
        """One epoch. The last batch is filled up from the first: batch normalisation cannot take a single document."""
        return self._batches(np.resize(random.permutation(len(self)), -(-len(self) // size) * size), size)

    def in_order(self, size: int) -> Iterator[Batch]:
        return self._batches(np.arange(len(self)), size)

    def _batches(self, host_order: Integers, size: int) -> Iterator[Batch]:
        order = torch.from_numpy(host_order).to(self._device)
        spans = (slice(start, start + size) for start in range(0, len(order), size))
        return ([part.take(order[span], host_order[span]) for part in self._parts] for span in spans)
