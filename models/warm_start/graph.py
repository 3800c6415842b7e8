"""The nearest-neighbour graph of the documents, and smoothing over it.

The search is quadratic in the number of documents, which the caller bounds by sampling.
"""

from concurrent.futures import Executor

import numpy as np
from scipy import sparse

from models.arrays import Floats, Integers, Sparse, unit_rows
from models.warm_start.backend import CPU, Backend

_NEIGHBOURS = 10
_SMOOTHING_STEPS = 6
_DOCUMENTS_PER_WORD = 100


def point_graph(points: Floats, pool: Executor, backend: Backend = CPU) -> Sparse:
    """(n, n) links between the points (n, d) with the highest cosines."""
    return _links(backend.nearest_points(points, _count_among(len(points)), pool))


def word_graph(weights: Sparse, pool: Executor, backend: Backend = CPU) -> Sparse:
    """(n, n) links between the documents (n, V) that share the most weight.

    A common word leads only to the documents in which it weighs most. The rest would take nearly all of the time.
    """
    return _links(backend.nearest_by_words(weights, _heaviest_postings(weights), _count_among(weights.shape[0]), pool))


def smooth(points: Floats, graph: Sparse, backend: Backend = CPU) -> Floats:
    """Averages the points (n, d) over the graph several times, which draws each dense region together."""
    # Dividing by the neighbour's degree keeps a generic document, which is near to many, from blending their regions.
    degrees = graph.sum(axis=1)
    walk = graph @ sparse.diags_array(1 / np.maximum(degrees, 1))
    totals = walk.sum(axis=1)
    isolated = (totals == 0).astype(np.float32)
    walk = sparse.diags_array(1 / (totals + isolated)) @ walk + sparse.diags_array(isolated)
    step, walked = backend.put(walk), backend.put(points)
    for _ in range(_SMOOTHING_STEPS):
        walked = step @ walked
    points = backend.get(walked)
    return unit_rows(points - points.mean(axis=0))


def _count_among(n: int) -> int:
    return min(_NEIGHBOURS, max(1, n // 10))


def _links(neighbours: Integers) -> Sparse:
    """Links each document with its nearest ones, twice where the choice is mutual."""
    n, (rows, places) = len(neighbours), np.nonzero(neighbours >= 0)
    links = sparse.csr_array((np.ones(len(rows), np.float32), (rows, neighbours[rows, places])), shape=(n, n))
    return links + links.T


def _heaviest_postings(weights: Sparse) -> Sparse:
    """(V, n) each word's weight in the documents where that is highest."""
    postings = weights.T.tocsr()
    for word in np.flatnonzero(np.diff(postings.indptr) > _DOCUMENTS_PER_WORD):
        row = postings.data[postings.indptr[word] : postings.indptr[word + 1]]
        row[np.argpartition(-row, _DOCUMENTS_PER_WORD)[_DOCUMENTS_PER_WORD:]] = 0
    postings.eliminate_zeros()
    return postings
