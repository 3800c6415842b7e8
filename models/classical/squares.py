"""X ≈ W Hᵀ with the least squared error, by hierarchical alternating least squares. W is (n, k) and H is (V, k)."""

from collections.abc import Iterator

import numpy as np

from models.arrays import Floats, Sparse

_BLOCK = 32
_GROUP_ROWS = 4096
_FOLDING_SWEEPS = 20
_TINY = 1e-12


def squared_steps(rows: Sparse, parts: Floats, topics: Floats) -> Iterator[float]:
    """Gives ‖X − W Hᵀ‖² / ‖X‖², then improves `parts` (W) and `topics` (H) in place."""
    while True:
        products = rows @ topics
        yield squared_error(rows, parts, topics, products)
        _improve(parts, topics.T @ topics, products)
        _improve(topics, parts.T @ parts, rows.T @ parts)


def squared_error(rows: Sparse, parts: Floats, topics: Floats, products: Floats) -> float:
    """‖X − W Hᵀ‖² / ‖X‖² from the `products` X H, without forming W Hᵀ."""
    total = np.square(rows.data).sum(dtype=np.float64)
    modelled = ((parts.T @ parts) * (topics.T @ topics)).sum(dtype=np.float64)
    shared = np.einsum("nk,nk->n", parts, products).sum(dtype=np.float64)
    return max(float(1 + (modelled - 2 * shared) / total), 0)


def least_squares_parts(rows: Sparse, topics: Floats, overlaps: Floats) -> Floats:
    """W ≥ 0 for fixed topics, whose Hᵀ H is `overlaps`.

    In double precision, because BLAS rounds a row differently in batches of different sizes.
    """
    products = (rows @ topics).astype(np.float64)
    parts: Floats = np.zeros_like(products)
    for _ in range(_FOLDING_SWEEPS):
        parts = _sweep(parts, overlaps, products)
    return parts


def _improve(factor: Floats, overlaps: Floats, products: Floats) -> None:
    """Rows do not affect each other, so they are swept in groups that stay in the processor's cache."""
    for first in range(0, len(factor), _GROUP_ROWS):
        group = slice(first, first + _GROUP_ROWS)
        factor[group] = _sweep(factor[group], overlaps, products[group])


def _sweep(factor: Floats, overlaps: Floats, products: Floats) -> Floats:
    """Sets each column of one factor in turn to its best non-negative value. Blocks make a large k affordable."""
    columns = factor.T.copy()
    for first in range(0, len(columns), _BLOCK):
        block = slice(first, first + _BLOCK)
        own, inner = columns[block], overlaps[block, block]
        slopes = products.T[block] - overlaps[block] @ columns
        moves = np.zeros_like(own)
        # A zero stays if it would even with the whole block at zero. For a single text, most do.
        may_move = ((own > 0) | (slopes + inner @ own > 0)).any(axis=1)
        for place in np.flatnonzero(may_move).tolist():
            step = (slopes[place] - inner[place, :place] @ moves[:place]) / max(inner[place, place], _TINY)
            moves[place] = np.maximum(step, -own[place])
        own += moves
    return columns.T
