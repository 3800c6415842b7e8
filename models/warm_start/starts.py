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
_UNEVEN_BELOW = 0.87
_LAST_SWEEPS = 5
_MOST_SURPLUS = 200
# With many clusters the luck of a start averages out, and one start of each kind does nearly as well as all of them.
_DOCUMENTS_TIMES_K_FOR_ALL_STARTS = 2_000_000


@dataclass(frozen=True)
class _Start:
    size_power: float
    surplus: float
    """The clusters to merge away, as a share of k."""
    seeded_with_graph: bool


_STARTS = (
    _Start(_EVEN, 1.0, True),
    _Start(_UNEVEN, 1.0, True),
    _Start(_EVEN, 1.0, False),
    _Start(_UNEVEN, 0.5, False),
    _Start(_EVEN, 0.3, False),
    _Start(_EVEN, 0.3, True),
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
    starts = _STARTS if len(plain.points) * k <= _DOCUMENTS_TIMES_K_FOR_ALL_STARTS else _STARTS[:2]
    outcomes = []
    for outcome in pool.map(lambda start, own: _search(plain, smoothed, k, start, own), starts, rng.spawn(len(starts))):
        outcomes.append(outcome)
        progress(len(outcomes) / len(starts))
    outcomes.sort(key=lambda outcome: (-outcome.k, -outcome.score))
    even = next(outcome for outcome in outcomes if outcome.size_power <= 0)
    uneven = next(outcome for outcome in outcomes if outcome.size_power > 0)
    return [uneven, even] if _is_far_from_even(uneven) else [even]


def _search(plain: Evidence, smoothed: Evidence, k: int, start: _Start, rng: np.random.Generator) -> Clustering:
    surplus = min(round(start.surplus * (k + 2)), _MOST_SURPLUS)
    seeds = smoothed.points if start.seeded_with_graph else plain.points
    merged = merge_down(smoothed, scatter(smoothed, seeds, k + surplus, start.size_power, rng), k)
    outcome = refine(smoothed, merged.responsibilities, start.size_power, _LAST_SWEEPS)
    # The graph overrates islands of near copies, so the judge does without it. And the push towards even sizes is
    # there to steer the search, not to move single documents.
    size_power = max(start.size_power, 0)
    return replace(outcome, score=refine(plain, outcome.responsibilities, size_power, 1).score, size_power=size_power)


def _is_far_from_even(clustering: Clustering) -> bool:
    sizes = clustering.sizes
    return bool(entr(sizes / sizes.sum()).sum() < _UNEVEN_BELOW * np.log(clustering.k))
