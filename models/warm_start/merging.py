"""From too many clusters down to k.

Starting with too many gives every subject a cluster, and merging the closest ones removes the surplus. Sweeps from k
clusters alone cannot do that: they leave two subjects in one cluster while two clusters share another.
"""

import math

import numpy as np
from scipy.special import xlogy

from models.arrays import Floats, Integers, membership
from models.warm_start.seeding import spherical_k_means
from models.warm_start.sweeps import Clustering, Evidence, refine

_FIRST_SWEEPS = 3
_SWEEPS_PER_MERGE = 2
_MERGE_RATE = 0.4


def scatter(evidence: Evidence, points: Floats, k: int, size_power: float, rng: np.random.Generator) -> Clustering:
    """A first clustering from k-means on the points (n, d), with k clusters if that many of them differ."""
    labels = spherical_k_means(points, k, rng, evidence.backend)
    return refine(evidence, membership(labels).T.toarray(order="C"), size_power, _FIRST_SWEEPS)


def merge_down(evidence: Evidence, clustering: Clustering, k: int) -> Clustering:
    """Merges a share of the surplus clusters at a time until at most k are left."""
    while clustering.k > k:
        clustering = merge(evidence, clustering, math.ceil(_MERGE_RATE * (clustering.k - k)))
    return clustering


def merge(evidence: Evidence, clustering: Clustering, most: int) -> Clustering:
    """Merges the cheapest pairs, at least one and at most `most`, and lets the documents settle."""
    groups = membership(cheapest_pairs(clustering, most)).T.toarray(order="C")
    return refine(evidence, clustering.responsibilities @ groups, clustering.size_power, _SWEEPS_PER_MERGE)


def merge_costs(clustering: Clustering) -> Floats:
    """(k, k) estimated loss of total score from merging each pair.

    It is Ward's formula with the mixture's own distance, which is how much less each cluster's documents score in the
    other, and it credits what the merged cluster's size is worth.
    """
    sizes = clustering.sizes + 1e-3
    mean_scores = clustering.affinities / sizes[:, None]
    losses = np.diag(mean_scores)[:, None] - mean_scores
    joint_sizes = np.add.outer(sizes, sizes)
    size_gains = xlogy(joint_sizes, joint_sizes) - np.add.outer(xlogy(sizes, sizes), xlogy(sizes, sizes))
    costs: Floats = np.outer(sizes, sizes) / joint_sizes * (losses + losses.T) / 2 - clustering.size_power * size_gains
    np.fill_diagonal(costs, np.inf)
    return costs


def cheapest_pairs(clustering: Clustering, most: int) -> Integers:
    """New labels (k,) that join up to `most` clusters to their cheapest partners, with no cluster in two pairs."""
    costs = merge_costs(clustering)
    groups, partners = np.arange(len(costs)), costs.argmin(axis=1)
    # Deserted clusters go first, or the credit for size would merge real ones and leave these to make up the number.
    queue = np.lexsort((costs.min(axis=1), ~clustering.deserted))
    paired: set[int] = set()
    # A cluster whose partner is taken waits for the next round; no far costlier pair takes its turn.
    for cluster in queue[: 2 * most]:
        if len(paired) < 2 * most and paired.isdisjoint((cluster, partners[cluster])):
            paired.update((cluster, partners[cluster]))
            groups[cluster] = partners[cluster]
    return np.unique(groups, return_inverse=True)[1]
