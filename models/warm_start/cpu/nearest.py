"""Each document's nearest others, a block of documents at a time."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from models.arrays import Floats, Integers, Sparse
from models.kernel import kernel

_BLOCK_ROWS = 128
_SCAN_WIDTH = 64


def nearest_points(points: Floats, count: int, pool: Executor) -> Integers:
    columns = np.ascontiguousarray(points.T)
    return _by_blocks(lambda rows: points[rows] @ columns, len(points), count, pool)


def nearest_by_words(weights: Sparse, postings: Sparse, count: int, pool: Executor) -> Integers:
    def similarities(rows: slice) -> Floats:
        block = weights[rows]
        products = np.zeros((block.shape[0], weights.shape[0]), np.float32)
        _add_products(
            block.indptr, block.indices, block.data, postings.indptr, postings.indices, postings.data, products
        )
        return products

    return _by_blocks(similarities, weights.shape[0], count, pool)


def _by_blocks(similarities: Callable[[slice], Floats], n: int, count: int, pool: Executor) -> Integers:
    def block(first: int) -> Integers:
        return _nearest(similarities(slice(first, first + _BLOCK_ROWS)), first, count)

    return np.vstack(list(pool.map(block, range(0, n, _BLOCK_ROWS))))


@kernel
def _add_products(
    row_starts: Integers,
    words: Integers,
    weights: Floats,
    posting_starts: Integers,
    documents: Integers,
    posting_weights: Floats,
    products: Floats,
) -> None:
    """Adds the product of two sparse matrices, (b, V) and (V, n), into a dense one."""
    for row in range(len(products)):
        for entry in range(row_starts[row], row_starts[row + 1]):
            word, weight = words[entry], weights[entry]
            # Unsigned indices spare the check for negative ones.
            for posting in range(np.uint32(posting_starts[word]), np.uint32(posting_starts[word + 1])):
                products[row, np.uint32(documents[posting])] += weight * posting_weights[posting]


@kernel
def _nearest(similarities: Floats, first: int, count: int) -> Integers:
    """The columns (b, count) of each row's highest positive values, or -1, leaving out the row's own, first + row."""
    nearest = np.full((len(similarities), count), -1, np.int32)
    for row in range(len(similarities)):
        similarities[row, first + row] = 0
        best = np.zeros(count, np.float32)
        for start in range(0, similarities.shape[1], _SCAN_WIDTH):
            # Most stretches hold nothing better, which one vectorised pass can tell.
            stretch, least, better = similarities[row, start : start + _SCAN_WIDTH], best[-1], False
            for offset in range(len(stretch)):
                better |= stretch[offset] > least
            for offset in range(len(stretch) if better else 0):
                if stretch[offset] > best[-1]:
                    place = count - 1
                    while place > 0 and best[place - 1] < stretch[offset]:
                        best[place], nearest[row, place] = best[place - 1], nearest[row, place - 1]
                        place -= 1
                    best[place], nearest[row, place] = stretch[offset], start + offset
    return nearest
