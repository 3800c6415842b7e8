"""Several searches for k clusters, and the choice among their outcomes.

No one prior on the clusters' sizes suits every corpus. One that favours even sizes cuts a dominant subject into
pieces, and one that rewards size joins related subjects to free a cluster for some small, tight group. So the searches
try both, and the uneven outcome is believed where it fits about as well and is far from even.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from models.warm_start.merging import merge_down, scatter
from models.warm_start.sweeps import Clustering, Evidence, refine, size_entropy

_EVEN, _UNEVEN = -1.0, 2.0
"""The two priors, as powers of the clusters' shares."""
_CHANCE_UNEVENNESS = 0.03
"""Times ln k, about the most that the uneven prior makes of subjects of equal size."""
_NATS_PER_UNEVENNESS = 2
_FEWEST_PER_CLUSTER = 2.5
"""Leaving a document out of a smaller cluster leaves next to nothing."""
_MOST_SURPLUS = 200
_WARM_SWEEPS, _WARM_TEMPERATURE = 7, 2.0
_LAST_SWEEPS = 4
_WORK_BUDGET = 200_000_000
"""Entries of the evidence, times k, times pairs of starts. A large search leaves little to luck."""


@dataclass(frozen=True)
class _Start:
    size_power: float
    surplus: float
    """The clusters to merge away, as a share of k."""
    seeded_with_graph: bool


_START_PAIRS = (
    (_Start(_EVEN, 1.0, True), _Start(_UNEVEN, 1.0, True)),
    (_Start(_EVEN, 1.0, False), _Start(_EVEN, 0.7, False)),
    (_Start(_EVEN, 0.7, True), _Start(_UNEVEN, 0.5, False)),
)


def best_clusterings(
    plain: Evidence,
    smoothed: Evidence,
    k: int,
    quick: bool,
    rng: np.random.Generator,
    pool: Executor,
    progress: Callable[[float], None],
) -> list[Clustering]:
    """The clusterings worth keeping, the most credible first, or none if the documents are too few to judge by."""
    if len(plain.points) < _FEWEST_PER_CLUSTER * k:
        return []
    pairs = 1 if quick else max(1, _WORK_BUDGET // ((plain.weights.nnz + plain.points.size) * k))
    starts = [start for pair in _START_PAIRS[:pairs] for start in pair]
    outcomes = []
    for outcome in pool.map(lambda start, own: _search(plain, smoothed, k, start, own), starts, rng.spawn(len(starts))):
        outcomes.append(outcome)
        progress(len(outcomes) / len(starts))
    outcomes.sort(key=lambda outcome: (-outcome.k, outcome.deserted.sum(), -outcome.score))
    even, uneven = (next(found for found in outcomes if found.size_power == power) for power in (_EVEN, _UNEVEN))
    # The push towards even sizes is there to steer the search. A new document has no reason to avoid a large cluster.
    even = replace(even, size_power=0)
    even_fit, uneven_fit = pool.map(lambda found: refine(plain, found.responsibilities, 1, 1).score, (even, uneven))
    return [uneven, even] if uneven_fit + _NATS_PER_UNEVENNESS * _excess_unevenness(uneven) > even_fit else [even]


def _search(plain: Evidence, smoothed: Evidence, k: int, start: _Start, rng: np.random.Generator) -> Clustering:
    surplus = min(round(start.surplus * (k + 2)), _MOST_SURPLUS)
    seeds = smoothed.points if start.seeded_with_graph else plain.points
    found = merge_down(smoothed, scatter(smoothed, seeds, k + surplus, start.size_power, rng), k)
    if start.size_power == _EVEN:
        # A tight group on the wrong side of a border holds itself in place until softer responsibilities loosen it.
        # They would also undo an uneven outcome.
        found = refine(smoothed, found.responsibilities, _EVEN / _WARM_TEMPERATURE, _WARM_SWEEPS, _WARM_TEMPERATURE)
    found = refine(smoothed, found.responsibilities, start.size_power, _LAST_SWEEPS)
    # The graph overrates islands of near copies, so the judge does without it.
    return replace(found, score=refine(plain, found.responsibilities, start.size_power, 1).score)


def _excess_unevenness(clustering: Clustering) -> float:
    """Unevenness beyond chance, where equal sizes have an unevenness of 0 and a single occupied cluster has 1."""
    most_entropy = math.log(max(clustering.k, 2))
    return 1 - size_entropy(clustering.sizes) / most_entropy - _CHANCE_UNEVENNESS * most_entropy
