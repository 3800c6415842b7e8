"""A tree over clusters. Two are close if the model often hesitates between them, which any algorithm can tell."""

from collections.abc import Iterable

import numpy as np

from models.arrays import Floats, unit_rows

# What a document's first, second and third choices count for.
_CHOICE_WEIGHTS = 1.0, 1.0, 0.5


def joins(choices: Iterable[tuple[list[int], int]], k: int) -> Floats:
    """SciPy's linkage, (k − 1, 4), from lists of ranked choices among k clusters and the documents that made each."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if k < 2:
        return np.empty((0, 4))
    chosen = np.zeros((k, k))
    for ranked, documents in choices:
        for cluster, weight in zip(ranked, _CHOICE_WEIGHTS, strict=False):
            chosen[ranked[0], cluster] += weight * documents
    # The Hellinger affinity, so that a large cluster that is everyone's second choice does not join them all.
    profiles = unit_rows(np.sqrt(chosen))
    distances = np.clip(1 - profiles @ profiles.T, 0, 1)
    joined: Floats = linkage(squareform(distances, checks=False), "average")
    return joined
