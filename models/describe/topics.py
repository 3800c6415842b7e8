"""The words that tell a cluster, or a latent dimension, from the rest."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from models.arrays import Floats, Integers, Sparse, membership

TOPIC_WORDS = 50


@dataclass(frozen=True)
class Topic:
    terms: Integers  # the most telling first
    weights: Floats  # summing to 1


def cluster_topics(counts: Sparse, clusters: Integers, k: int) -> list[Topic]:
    """Ranks terms by how far their share of a cluster's documents exceeds their share of the others.

    The distance is the KL divergence of the two shares, which needs a term to be both common and particular.
    """
    holders = membership(clusters, k) @ (counts > 0).astype(np.float32)
    everywhere, sizes = holders.sum(axis=0), np.bincount(clusters, minlength=k)
    topics = []
    for cluster, size in enumerate(sizes):
        row = holders[[cluster]]
        inside = row.data.astype(np.float64) / size
        others = len(clusters) - size
        outside = (everywhere[row.indices] - row.data + 0.5) / (others + 1)
        # The same words in a cluster's only neighbour, or no neighbour at all, still have to name it.
        scores = np.maximum(rel_entr(inside, outside) - inside + outside, 0) * (inside > outside) * (others > 0)
        topics.append(_top(row.indices, scores if scores.any() else inside))
    return topics


def dimension_topics(weights: Floats, counts: Sparse) -> list[Topic]:
    """Ranks by decoder weight and frequency together; by weight alone, rare names come first.

    `weights` is (dimensions, commonest terms).
    """
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])[: weights.shape[1]]
    # Adding a constant to a row of the decoder changes no probability.
    centred = weights - (weights @ frequency / max(frequency.sum(), 1))[:, None]
    terms = np.arange(weights.shape[1])
    return [_top(terms, row * frequency**0.3) for row in centred]


def _top(terms: Integers, scores: Floats) -> Topic:
    best = np.lexsort((terms, -scores))[:TOPIC_WORDS]
    best = best[scores[best] > 0]
    return Topic(terms[best], scores[best] / scores[best].sum())
