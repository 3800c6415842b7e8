"""Several searches for k clusters, and the choice among their outcomes.

No one prior on the clusters' sizes suits every corpus. One that favours even sizes cuts a dominant subject into
pieces, and one that rewards size joins related subjects to free a cluster for some small, tight group. So the searches
try both, and the uneven outcome is believed only where it is far from even.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr

from models.warm_start.merging import merge_down, scatter
from models.warm_start.sweeps import Clustering, Evidence, refine

_EVEN, _UNEVEN = -1.0, 2.0
"""The two priors, as powers of the clusters' shares."""
_UNEVEN_BELOW = 0.915
"""The entropy of the sizes, as a share of its maximum, under which an outcome is far from even."""
_MOST_SURPLUS = 200
_WARM_SWEEPS, _WARM_TEMPERATURE = 4, 2.0
_LAST_SWEEPS = 3
_WORK_BUDGET = 120_000_000
"""Entries of the evidence, times k, times pairs of starts. A large search leaves little to luck."""


@dataclass(frozen=True)
class _Start:
    size_power: float
    surplus: float
    """The clusters to merge away, as a share of k."""
    seeded_with_graph: bool


_START_PAIRS = (
    (_Start(_EVEN, 1.0, True), _Start(_UNEVEN, 1.0, True)),
    (_Start(_EVEN, 1.0, False), _Start(_EVEN, 0.3, False)),
    (_Start(_EVEN, 0.3, True), _Start(_UNEVEN, 0.5, False)),
)


def best_clusterings(
    plain: Evidence,
    smoothed: Evidence,
    k: int,
    rng: np.random.Generator,
    pool: Executor,
    progress: Callable[[float], None],
) -> list[Clustering]:
    """The clusterings worth keeping, the most credible first."""
    pairs = max(1, _WORK_BUDGET // ((plain.weights.nnz + plain.points.size) * k))
    starts = [start for pair in _START_PAIRS[:pairs] for start in pair]
    outcomes = []
    for outcome in pool.map(lambda start, own: _search(plain, smoothed, k, start, own), starts, rng.spawn(len(starts))):
        outcomes.append(outcome)
        progress(len(outcomes) / len(starts))
    outcomes.sort(key=lambda outcome: (-outcome.k, -outcome.score))
    even = next(outcome for outcome in outcomes if outcome.size_power == 0)
    uneven = next(outcome for outcome in outcomes if outcome.size_power == 1)
    return [uneven, even] if _is_far_from_even(uneven) else [even]


def _search(plain: Evidence, smoothed: Evidence, k: int, start: _Start, rng: np.random.Generator) -> Clustering:
    """A clustering whose size power is 0 or 1. The stronger priors are there to pick clusters, not their borders."""
    surplus = min(round(start.surplus * (k + 2)), _MOST_SURPLUS)
    seeds = smoothed.points if start.seeded_with_graph else plain.points
    found = merge_down(smoothed, scatter(smoothed, seeds, k + surplus, start.size_power, rng), k)
    if start.size_power == _EVEN:
        # A tight group on the wrong side of a border holds itself in place until softer responsibilities loosen it.
        # They would also undo an uneven outcome.
        found = refine(smoothed, found.responsibilities, _EVEN / _WARM_TEMPERATURE, _WARM_SWEEPS, _WARM_TEMPERATURE)
    found = refine(smoothed, found.responsibilities, min(start.size_power, 1), _LAST_SWEEPS)
    # The graph overrates islands of near copies, so the judge does without it.
    score = refine(plain, found.responsibilities, start.size_power, 1).score
    return replace(found, score=score, size_power=0 if start.size_power == _EVEN else 1)


def _is_far_from_even(clustering: Clustering) -> bool:
    sizes = clustering.sizes
    return bool(entr(sizes / sizes.sum()).sum() < _UNEVEN_BELOW * np.log(clustering.k))
