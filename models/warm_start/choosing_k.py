"""Chooses the number of clusters from one descent through all of them.

The leave-one-out score keeps rising with k on any large corpus, as there is always a finer subject to find. What marks
a good k is that it has gained much, with few clusters, and that more would add little.
"""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from models.arrays import Floats, Integers
from models.warm_start.merging import merge, scatter
from models.warm_start.sweeps import Clustering, Evidence, refine

_FIRST_K = 128
_MERGED_PER_STEP = 1 / 12
_SIZE_POWER = 1
"""With this prior, cutting a cluster in two at random gains nothing."""
_COST_OF_K = 0.42
_LOOK_AHEAD = 1.5
_LEAST_LOOK_AHEAD = 1.25
_LEAST_GAIN = 1e-3


def score_each_k(evidence: Evidence, rng: np.random.Generator, pool: Executor) -> dict[int, float]:
    """The score of each k tried, up to about 100. The best has 1."""
    first_k = min(_FIRST_K, max(2, len(evidence.points) // 2))
    ks, curves = _gain_curves(evidence, scatter(evidence, evidence.points, first_k, _SIZE_POWER, rng), pool)
    rated = (ks > 1) & (ks * _LEAST_LOOK_AHEAD <= first_k)
    telling = [bend_scores(ks, gains)[rated] for gains in curves if gains.max() > _LEAST_GAIN]
    if not (rated.any() and telling):
        return {min(2, int(ks[-1])): 1.0}
    scores = np.exp(np.log(telling).mean(axis=0))
    return dict(zip(ks[rated].tolist(), (scores / scores.max()).tolist(), strict=True))


def bend_scores(ks: Integers, gains: Floats) -> Floats:
    """Rates each of the ascending ks from what its mixture gains over a single cluster."""
    log_ks, gains = np.log(ks), np.maximum(gains, _LEAST_GAIN)
    ahead = np.minimum(log_ks + np.log(_LOOK_AHEAD), log_ks[-1])
    slope_ahead = np.maximum(np.interp(ahead, log_ks, gains) - gains, 0) / np.maximum(ahead - log_ks, 1e-9)
    share_of_slope_so_far = slope_ahead * log_ks / gains
    scores: Floats = gains / ks**_COST_OF_K / (1 + share_of_slope_so_far)
    return scores


def _gain_curves(evidence: Evidence, clustering: Clustering, pool: Executor) -> tuple[Integers, list[Floats]]:
    """The ks from 1 to the clustering's, and their gains over k = 1 by all of the evidence and by the words alone.

    The points mark the few broadest subjects most strongly, and the words are the better witness to narrow ones.
    """
    words_alone = replace(evidence, pull=0)

    def word_score(clustering: Clustering) -> float:
        return refine(words_alone, clustering.responsibilities, _SIZE_POWER, 1).score

    steps = []
    while clustering.k > 1:
        steps.append((clustering.k, clustering.score, pool.submit(word_score, clustering)))
        clustering = merge(evidence, clustering, max(1, int(_MERGED_PER_STEP * clustering.k)))
    # Leaving a point out of a centre near zero gives a cosine of -1, so a single cluster's cosine is taken plainly.
    base_by_words = word_score(clustering)
    base = base_by_words + evidence.pull * float(np.linalg.norm(evidence.points.mean(axis=0)))
    rising = [
        (1, 0.0, 0.0),
        *((k, score - base, by_words.result() - base_by_words) for k, score, by_words in steps[::-1]),
    ]
    ks, *curves = map(np.array, zip(*rising, strict=True))
    return ks, curves
