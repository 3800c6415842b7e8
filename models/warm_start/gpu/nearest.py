"""Each document's nearest others, a block of documents at a time."""

from collections.abc import Callable

import torch
from torch import Tensor

from models.arrays import Sparse
from models.warm_start.gpu.matrices import MOST_NUMBERS, SparseRows, floats, indices


def nearest_points(points: Tensor, count: int) -> Tensor:
    n = len(points)
    return _by_blocks(lambda first, end: points @ points[first:end].T, n, n, count)


def nearest_by_words(weights: Sparse, postings: Sparse, count: int, device: torch.device) -> Tensor:
    (n, terms), entries, reachable = weights.shape, weights.tocoo(), SparseRows.of(postings.T, device)
    documents, words, values = indices(entries.row, device), indices(entries.col, device), floats(entries.data, device)

    def similarities(first: int, end: int) -> Tensor:
        block, own = values.new_zeros(terms, end - first), slice(weights.indptr[first], weights.indptr[end])
        block[words[own], documents[own] - first] = values[own]
        return reachable @ block

    return _by_blocks(similarities, n, max(n, terms), count)


def _by_blocks(similarities: Callable[[int, int], Tensor], n: int, height: int, count: int) -> Tensor:
    """`similarities` has a row for every document, and a column for each from the first to the end of a block."""
    width = max(1, MOST_NUMBERS // height)
    return torch.cat(
        [_nearest(similarities(first, min(first + width, n)), first, count) for first in range(0, n, width)]
    )


def _nearest(similarities: Tensor, first: int, count: int) -> Tensor:
    """Of equal values `max` takes the first, as the CPU does, where `topk` may take any."""
    similarities.diagonal(-first).zero_()
    nearest = []
    for _ in range(count):
        best, rows = similarities.max(dim=0, keepdim=True)
        similarities.scatter_(0, rows, 0)
        nearest.append(rows.masked_fill(best <= 0, -1))
    return torch.cat(nearest).T
