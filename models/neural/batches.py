"""Documents as torch batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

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

    @classmethod
    def of(cls, matrix: Sparse, device: torch.device) -> Self:
        documents = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        parts = documents, matrix.indices.astype(np.int64), matrix.data, matrix.indptr[:-1].astype(np.int64)
        return cls(*(torch.from_numpy(part).to(device, non_blocking=True) for part in parts))


class Documents:
    """The arguments of a network's `forward`, each as an array with a row for each document."""

    def __init__(self, *parts: Sparse | Floats | Integers) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return int(self.parts[0].shape[0])

    def batch(self, rows: Integers | slice, device: torch.device) -> list[Bags | Tensor]:
        return [
            torch.from_numpy(part[rows]).to(device) if isinstance(part, np.ndarray) else Bags.of(part[rows], device)
            for part in self.parts
        ]

    def shuffled(self, size: int, random: np.random.Generator, device: torch.device) -> Iterator[list[Bags | Tensor]]:
        """One epoch. The last batch is filled up from the first: batch normalisation cannot take a single document."""
        order = np.resize(random.permutation(len(self)), (-(-len(self) // size), size))
        return (self.batch(rows, device) for rows in order)

    def in_order(self, size: int, device: torch.device) -> Iterator[list[Bags | Tensor]]:
        return (self.batch(slice(start, start + size), device) for start in range(0, len(self), size))
