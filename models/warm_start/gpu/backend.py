"""The backend that keeps the documents on a torch device.

No step adds with atomics or breaks a tie by chance, so the seed decides the result on a given device.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.arrays import Floats, Integers, Sparse
from models.cuda import torch_memory
from models.warm_start.backend import Backend
from models.warm_start.gpu.matrices import SparseRows, floats
from models.warm_start.gpu.nearest import nearest_by_words, nearest_points
from models.warm_start.gpu.sweeps import ResidentEvidence
from models.warm_start.sweeps import Evidence, Moves, Swept


class TorchBackend(Backend):
    # Searches side by side would queue for the one device, each holding its own memory there.
    most_threads = 1

    def __init__(self, device: str) -> None:
        self._device = torch.device(device)
        self._resident: WeakKeyDictionary[Evidence, ResidentEvidence] = WeakKeyDictionary()

    def put(self, matrix: Floats | Sparse) -> Tensor | SparseRows:
        return floats(matrix, self._device) if isinstance(matrix, np.ndarray) else SparseRows.of(matrix, self._device)

    def get(self, matrix: Tensor) -> NDArray[Any]:
        return matrix.cpu().numpy()

    def nearest_points(self, points: Floats, count: int, pool: Executor) -> Integers:
        return self.get(nearest_points(floats(points, self._device), count))

    def nearest_by_words(self, weights: Sparse, postings: Sparse, count: int, pool: Executor) -> Integers:
        return self.get(nearest_by_words(weights, postings, count, self._device))

    def sweep(self, evidence: Evidence, start: Floats, moves: Moves) -> Swept:
        if evidence not in self._resident:
            self._resident[evidence] = ResidentEvidence(evidence, self._device)
        return self._resident[evidence].sweep(start, moves)


@contextmanager
def torch_backend(device: str) -> Iterator[Backend]:
    """Running out of the device's memory is a MemoryError, and afterwards other processes can have it."""
    with torch_memory():
        yield TorchBackend(device)
    torch.cuda.empty_cache()
