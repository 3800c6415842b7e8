"""The words that tell a cluster, or a latent dimension, from the rest."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Integers, Sparse, membership

TOPIC_WORDS = 50
# Added to both shares, so that a writer's name, found nowhere else, does not outrank the subject's common words.
_RARE_SHARE = 0.03


@dataclass(frozen=True)
class Topic:
    terms: Integers  # the most telling first
    weights: Floats  # summing to 1


def cluster_topics(counts: Sparse, clusters: Integers, k: int) -> list[Topic]:
    """Ranks terms by p · ln(p / q), from their shares of a cluster's documents and of the other documents."""
    holders = membership(clusters, k) @ (counts > 0).astype(np.float32)
    everywhere, sizes = holders.sum(axis=0), np.bincount(clusters, minlength=k)
    topics = []
    for cluster, size in enumerate(sizes):
        row = holders[[cluster]]
        inside = row.data.astype(np.float64) / size
        outside = (everywhere[row.indices] - row.data) / max(len(clusters) - size, 1)
        scores = inside * np.log((inside + _RARE_SHARE) / (outside + _RARE_SHARE))
        # A cluster with no word of its own still needs a name.
        topics.append(_top(row.indices, scores if (scores > 0).any() else inside))
    return topics


def dimension_topics(weights: Floats, counts: Sparse, embeddings: Floats) -> list[Topic]:
    """Ranks terms by decoder weight, and by frequency in the documents that lie far along the dimension.

    By weight alone, rare names come first. `weights` is (dimensions, commonest terms).
    """
    holds = (counts[:, : weights.shape[1]] > 0).astype(np.float32)
    frequency = holds.sum(axis=0)
    # Adding a constant to a row of the decoder changes no probability.
    centred = weights - (weights @ frequency / max(frequency.sum(), 1))[:, None]
    far_along = np.square(np.maximum(embeddings - embeddings.mean(axis=0), 0))
    shares = (holds.T @ far_along / np.maximum(far_along.sum(axis=0), 1e-9)).T
    excess = np.maximum(shares - frequency / len(embeddings), 1e-6)
    return [_top(np.arange(len(row)), row) for row in centred * excess]


def _top(terms: Integers, scores: Floats) -> Topic:
    best = np.lexsort((terms, -scores))[:TOPIC_WORDS]
    best = best[scores[best] > 0]
    return Topic(terms[best], scores[best] / scores[best].sum())
