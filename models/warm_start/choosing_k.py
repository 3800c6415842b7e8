"""Chooses the number of clusters from one descent through all of them."""

import numpy as np

from models.arrays import Floats
from models.warm_start.merging import merge_down, scatter
from models.warm_start.sweeps import Evidence, refine

_MOST_CLUSTERS = 128
_FEWEST_DOCUMENTS_PER_CLUSTER = 3
_STEP = 0.88
_SIMPLICITY = 0.5


def score_each_k(evidence: Evidence, rng: np.random.Generator) -> dict[int, float]:
    """The score of each k tried, from 2 up; the best has 1."""
    ks, gains = _gain_curve(evidence, rng)
    scores = bend_scores(ks, gains)
    return {int(k): float(score) for k, score in zip(ks[1:], scores / (scores.max(initial=0) or 1), strict=False)} or {
        2: 1.0
    }


def bend_scores(ks: Floats, gains: Floats) -> Floats:
    """Rates the ks after the first, which is 1, from what their mixtures gain over a single cluster."""
    log_ks = np.log(ks)
    middle, gain = log_ks[1:-1], np.maximum(gains[1:-1], 0)

    def slope(other: Floats) -> Floats:
        return np.maximum((np.interp(other, log_ks, gains) - gain) / (other - middle), 1e-6)

    before, after = slope(middle - np.log(2)), slope(np.minimum(middle + np.log(2), log_ks[-1]))
    scores: Floats = gain / ks[1:-1] ** _SIMPLICITY * before / (before + after)
    return scores


def _gain_curve(evidence: Evidence, rng: np.random.Generator) -> tuple[Floats, Floats]:
    n = len(evidence.points)
    most = min(_MOST_CLUSTERS, max(2, n // _FEWEST_DOCUMENTS_PER_CLUSTER))
    clustering = scatter(evidence, evidence.points, most, 1, rng)
    scores = {}
    while clustering.k > 1:
        scores[clustering.k] = clustering.score
        clustering = merge_down(evidence, clustering, min(clustering.k - 1, round(_STEP * clustering.k)))
    words_alone = refine(Evidence(evidence.weights, evidence.points, 0), clustering.responsibilities, 1, 1)
    scores[1] = words_alone.score + evidence.pull * float(np.linalg.norm(evidence.points.mean(axis=0)))
    ks = np.array(sorted(scores))
    return ks, np.array([scores[k] - scores[1] for k in ks])
