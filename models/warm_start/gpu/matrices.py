"""Matrices on a device."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.arrays import Floats, Integers, Sparse

MOST_NUMBERS = 2**25
"""In a temporary that would otherwise grow as a product of two sizes."""


def floats(array: Floats, device: torch.device) -> Tensor:
    """Always a copy, in float32."""
    return torch.from_numpy(np.ascontiguousarray(array, np.float32)).to(device, copy=True)


def indices(array: Integers, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device).long()


@dataclass(frozen=True)
class SparseRows:
    """A CSR matrix. `embedding_bag` multiplies it, adding up each row in order, which cuSPARSE does not promise."""

    starts: Tensor
    columns: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: Sparse, device: torch.device) -> Self:
        rows = matrix.tocsr()
        return cls(indices(rows.indptr[:-1], device), indices(rows.indices, device), floats(rows.data, device))

    def __matmul__(self, dense: Tensor) -> Tensor:
        if not (len(self.values) and dense.numel()):
            return dense.new_zeros(len(self.starts), dense.shape[1])
        return functional.embedding_bag(self.columns, dense, self.starts, mode="sum", per_sample_weights=self.values)
