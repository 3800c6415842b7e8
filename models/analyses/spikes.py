"""Which clusters have lately had far more than their usual share of the documents."""

import numpy as np

from models.arrays import Floats, Integers

_FEWEST_DOCUMENTS = 5
_SMALLEST_RISE = 1.5
# The chance of any false alarm among all of the clusters.
_FALSE_ALARMS = 0.01


def spikes(recent: Integers, before: Integers) -> tuple[Integers, Floats]:
    """From each cluster's documents in two spans: those that spike, the clearest first, and what all were due.

    A cluster is compared to the rest, so a busy day or a holiday is no spike. The test is Fisher's.
    """
    from scipy.stats import hypergeom

    both, others = recent + before, (recent.sum() - recent, before.sum() - before)
    expected = before * others[0] / np.maximum(others[1], 1)
    if not before.sum() or not recent.sum():
        return np.empty(0, int), expected
    chance = hypergeom.sf(recent - 1, both.sum(), both, recent.sum())
    is_spike = (recent >= _FEWEST_DOCUMENTS) & (recent >= _SMALLEST_RISE * expected)
    found = np.flatnonzero(is_spike & (chance < _FALSE_ALARMS / len(recent)))
    return found[np.lexsort((-recent[found], chance[found]))], expected
