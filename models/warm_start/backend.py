"""Where the search's heavy arithmetic runs. The search itself is on the host, in NumPy, whatever the backend."""

from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Integers, Sparse

if TYPE_CHECKING:
    from models.warm_start.sweeps import Evidence, Moves, Swept


class Backend:
    """The CPU. Its kernels are imported late, because the API reaches this file and starts without numba."""

    most_threads = 6

    def put(self, matrix: Floats | Sparse) -> Any:
        """The matrix where the arithmetic runs. It has `@` by a dense one, and a dense one has `.T` and `argmax`."""
        return matrix

    def get(self, matrix: Any) -> NDArray[Any]:
        """A dense result, back on the host."""
        return np.asarray(matrix)

    def nearest_points(self, points: Floats, count: int, pool: Executor) -> Integers:
        """For each of the points (n, d), the others (n, count) with the highest positive products, or -1."""
        from models.warm_start.cpu.nearest import nearest_points

        return nearest_points(points, count, pool)

    def nearest_by_words(self, weights: Sparse, postings: Sparse, count: int, pool: Executor) -> Integers:
        """The same for the products of documents (n, V) with the documents of each word (V, n)."""
        from models.warm_start.cpu.nearest import nearest_by_words

        return nearest_by_words(weights, postings, count, pool)

    def sweep(self, evidence: "Evidence", start: Floats, moves: "Moves") -> "Swept":
        """Moves the documents from the responsibilities `start` (n, k)."""
        from models.warm_start.cpu.sweeps import sweep

        return sweep(evidence, start, moves)


CPU = Backend()
