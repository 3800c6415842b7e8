"""The nearest-neighbour graph of the documents, and smoothing over it.

The search is quadratic in the number of documents, which the caller bounds by sampling.
"""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
from scipy import sparse

from models.arrays import Floats, Integers, Sparse, unit_rows
from models.kernel import kernel

_NEIGHBOURS = 10
_SMOOTHING_STEPS = 6
_DOCUMENTS_PER_WORD = 100
_BLOCK_ROWS = 128
_SCAN_WIDTH = 64


def point_graph(points: Floats, pool: Executor) -> Sparse:
    """(n, n) links between the points (n, d) with the highest cosines."""
    columns = np.ascontiguousarray(points.T)
    return _graph(lambda rows: points[rows] @ columns, len(points), pool)


def word_graph(weights: Sparse, pool: Executor) -> Sparse:
    """(n, n) links between the documents (n, V) that share the most weight.

    A common word leads only to the documents in which it weighs most. The rest would take nearly all of the time.
    """
    postings = weights.T.tocsr()
    ends = _move_heaviest_first(postings)

    def similarities(rows: slice) -> Floats:
        block = weights[rows]
        products = np.zeros((block.shape[0], weights.shape[0]), np.float32)
        _add_products(
            block.indptr, block.indices, block.data, postings.indptr, ends, postings.indices, postings.data, products
        )
        return products

    return _graph(similarities, weights.shape[0], pool)


def smooth(points: Floats, graph: Sparse) -> Floats:
    """Averages the points (n, d) over the graph several times, which draws each dense region together."""
    # Dividing by the neighbour's degree keeps a generic document, which is near to many, from blending their regions.
    degrees = graph.sum(axis=1)
    walk = graph @ sparse.diags_array(1 / np.maximum(degrees, 1))
    totals = walk.sum(axis=1)
    isolated = (totals == 0).astype(np.float32)
    walk = sparse.diags_array(1 / (totals + isolated)) @ walk + sparse.diags_array(isolated)
    for _ in range(_SMOOTHING_STEPS):
        points = walk @ points
    return unit_rows(points - points.mean(axis=0))


def _graph(similarities: Callable[[slice], Floats], n: int, pool: Executor) -> Sparse:
    """Links each document with its nearest ones, twice where the choice is mutual."""
    count = min(_NEIGHBOURS, max(1, n // 10))

    def block(first: int) -> Integers:
        return _nearest(similarities(slice(first, first + _BLOCK_ROWS)), first, count)

    neighbours = np.vstack(list(pool.map(block, range(0, n, _BLOCK_ROWS))))
    rows, places = np.nonzero(neighbours >= 0)
    links = sparse.csr_array((np.ones(len(rows), np.float32), (rows, neighbours[rows, places])), shape=(n, n))
    return links + links.T


def _move_heaviest_first(postings: Sparse) -> Integers:
    """Moves each word's heaviest documents to the front of its row, in place, and returns where they end (V,)."""
    starts, lengths = postings.indptr[:-1], np.diff(postings.indptr)
    for word in np.flatnonzero(lengths > _DOCUMENTS_PER_WORD):
        row = slice(starts[word], starts[word] + lengths[word])
        order = np.argpartition(-postings.data[row], _DOCUMENTS_PER_WORD)
        postings.indices[row], postings.data[row] = postings.indices[row][order], postings.data[row][order]
    ends: Integers = starts + np.minimum(lengths, _DOCUMENTS_PER_WORD)
    return ends


@kernel
def _add_products(
    row_starts: Integers,
    words: Integers,
    weights: Floats,
    posting_starts: Integers,
    posting_ends: Integers,
    documents: Integers,
    posting_weights: Floats,
    products: Floats,
) -> None:
    """Adds the product of two sparse matrices, (b, V) and (V, n), into a dense one."""
    for row in range(len(products)):
        for entry in range(row_starts[row], row_starts[row + 1]):
            word, weight = words[entry], weights[entry]
            # Unsigned indices spare the check for negative ones.
            for posting in range(np.uint32(posting_starts[word]), np.uint32(posting_ends[word])):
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
