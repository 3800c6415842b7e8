"""Keeps one huge document from outweighing a corpus in the samplers, which count whole words."""

import numpy as np

from models.arrays import Sparse

_USUAL_SHARE = 0.99
_MOST_TIMES_USUAL = 2


def whole_counts(counts: Sparse) -> Sparse:
    """Integer counts, with each document thinned evenly to at most twice the 99th percentile of the lengths."""
    lengths = np.maximum(counts.sum(axis=1, dtype=np.float64), 1)
    longest = _MOST_TIMES_USUAL * np.quantile(lengths, _USUAL_SHARE, method="lower")
    scaled = counts.data * np.repeat(np.minimum(1, longest / lengths), np.diff(counts.indptr))
    # Rounding the running total keeps each document's length, and each count to within one.
    whole = np.diff(np.rint(np.cumsum(scaled)), prepend=0).astype(np.int32)
    thinned = Sparse((whole, counts.indices, counts.indptr), counts.shape, copy=True)
    thinned.eliminate_zeros()
    return thinned
