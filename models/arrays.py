"""Names for the array types that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array


def unit_rows(points: Floats) -> Floats:
    """Each row at unit length; zero rows stay as they are."""
    scaled: Floats = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
    return scaled


def membership(groups: Integers, count: int | None = None) -> Sparse:
    """(groups, items), so that `membership(...) @ rows` sums each group's rows."""
    items = np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, items)), shape=count and (count, len(groups)))
