"""Carries given clusters on: drops those that are gone, and splits or merges the others to reach k."""

import math

import numpy as np

from models.arrays import Floats, Integers, Mask, unit_rows
from models.warm_start.merging import cheapest_pairs, merge_costs
from models.warm_start.seeding import spherical_k_means
from models.warm_start.sweeps import Clustering, Evidence, refine

HOLD = np.float32(2)
"""In nats, how much better another cluster has to suit a document to take it from the one that holds it."""
_FENCE = 4
_BARRED = np.float32(-30)
_SWEEPS, _HALVING_SWEEPS = 2, 4
_REMNANT_SIZE, _REMNANT_LOYALTY = 0.35, 0.5
_RESIZE_RATE = 0.4


def one_hot(labels: Integers) -> Floats:
    """(n, labels in use) in the labels' order, with a row of zeros for -1."""
    return np.array(labels[:, None] == np.unique(labels[labels >= 0]), np.float32)


def settle(evidence: Evidence, start: Floats, holds: Floats, categories: int = 0) -> Clustering:
    """Sweeps from `start` (n, k), with each document held where it starts by so many nats (n,).

    The first clusters may be categories. Without a fence they would draw their neighbours out of broad clusters.
    """
    leaning = holds[:, None] * start
    leaning[:, :categories] -= _FENCE * start[:, categories:].sum(axis=1, keepdims=True)
    return refine(evidence, start, 0, _SWEEPS, leaning=leaning)


def without_remnants(evidence: Evidence, labels: Integers) -> Integers:
    """Frees what is left of a cluster whose subject is gone: a few documents, most of them better off elsewhere."""
    start = one_hot(labels)
    sizes = start.sum(axis=0)
    is_small: Mask = sizes < _REMNANT_SIZE * np.median(sizes)
    if not is_small.any():
        return labels
    staying = (refine(evidence, start, 1, _SWEEPS).responsibilities * start).sum(axis=0)
    return np.where(start[:, is_small & (staying < _REMNANT_LOYALTY * sizes)].any(axis=1), -1, labels)


def resize(evidence: Evidence, clustering: Clustering, holds: Floats, k: int, rng: np.random.Generator) -> Clustering:
    """Merges the cheapest pairs or halves the clusters that gain most by it, a few at a time, until there are k."""
    while clustering.k > k:
        pairs = cheapest_pairs(clustering, math.ceil(_RESIZE_RATE * (clustering.k - k)))
        clustering = settle(evidence, clustering.responsibilities @ one_hot(pairs), holds)
    while clustering.k < k:
        most = min(k - clustering.k, math.ceil(_RESIZE_RATE * clustering.k))
        start = one_hot(_halved(evidence, clustering.responsibilities.argmax(axis=1), most, rng))
        if start.shape[1] <= clustering.k:
            break
        clustering = settle(evidence, start, holds)
    return clustering


def _halved(evidence: Evidence, labels: Integers, most: int, rng: np.random.Generator) -> Integers:
    """The labels with up to `most` clusters cut in two."""
    halves = 2 * labels
    for cluster in np.unique(labels):
        points = evidence.points[labels == cluster]
        halves[labels == cluster] += spherical_k_means(unit_rows(points - points.mean(axis=0)), 2, rng)
    parents = np.unique(halves) // 2
    found = refine(evidence, one_hot(halves), 0, _HALVING_SWEEPS, leaning=_BARRED * (labels[:, None] != parents))
    columns = found.responsibilities.argmax(axis=1)
    seconds = np.flatnonzero(np.diff(parents) == 0) + 1
    sizes = np.bincount(columns, minlength=found.k)
    gains = np.where(
        np.minimum(sizes[seconds], sizes[seconds - 1]) > 1, merge_costs(found)[seconds, seconds - 1], -np.inf
    )
    return 2 * labels + np.isin(columns, seconds[np.argsort(-gains, kind="stable")[:most]])
