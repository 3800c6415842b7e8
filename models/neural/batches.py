"""Sparse documents as torch batches."""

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


@dataclass(frozen=True)
class Batch:
    weights: Bags
    counts: Bags
    start: Tensor
    points: Tensor
    targets: Tensor


@dataclass(frozen=True)
class Documents:
    weights: Sparse  # (documents, terms): the encoder's sparse input
    counts: Sparse  # (documents, decoded terms): what the decoder reconstructs
    start: Floats  # (documents, k): the warm start's prediction
    points: Floats  # (documents, e): the encoder's dense input
    targets: Floats  # (documents, k): the guide's cluster probabilities

    def __len__(self) -> int:
        return len(self.points)

    def batch(self, rows: Integers, device: torch.device) -> Batch:
        dense = (torch.from_numpy(part[rows]).to(device) for part in (self.start, self.points, self.targets))
        return Batch(Bags.of(self.weights[rows], device), Bags.of(self.counts[rows], device), *dense)

    def epoch(self, batch_size: int, random: np.random.Generator, device: torch.device) -> Iterator[Batch]:
        """The last batch is filled up from the first: batch normalisation cannot take a single document."""
        order = np.resize(random.permutation(len(self)), (-(-len(self) // batch_size), batch_size))
        return (self.batch(rows, device) for rows in order)
