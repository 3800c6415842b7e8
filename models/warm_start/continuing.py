"""Carries given clusters on: drops those that are gone, and splits or merges the others to reach k."""

import math

import numpy as np

from models.arrays import Floats, Integers, membership, unit_rows
from models.warm_start.merging import cheapest_pairs, merge_costs
from models.warm_start.seeding import spherical_k_means
from models.warm_start.sweeps import Clustering, Evidence, refine

_HOLD = 2.0
"""In nats, how much better another cluster has to suit a document to take it from its earlier one."""
_SWEEPS = 2
_REMNANT_SIZE, _REMNANT_LOYALTY = 0.35, 0.5
_RESIZE_RATE = 0.4
_HALVING_SWEEPS = 4


def one_hot(labels: Integers) -> Floats:
    """(n, labels in use) in the labels' order, with a row of zeros for -1."""
    return np.array(labels[:, None] == np.unique(labels[labels >= 0]), np.float32)


def leaning_to(homes: Integers, responsibilities: Floats) -> Floats:
    """(n, k) the hold of each cluster that stems from the document's home, which is -1 for a document that is free."""
    overlap = membership(homes + 1) @ responsibilities
    overlap[0] = 0
    is_heir = 2 * overlap > np.minimum(overlap.sum(axis=1, keepdims=True), overlap.sum(axis=0))
    leaning: Floats = (np.float32(_HOLD) * is_heir)[homes + 1]
    return leaning


def settle(evidence: Evidence, start: Floats, homes: Integers) -> Clustering:
    return refine(evidence, start, 0, _SWEEPS, leaning=leaning_to(homes, start))


def without_remnants(evidence: Evidence, labels: Integers) -> Integers:
    """Frees what is left of a cluster whose subject is gone: a few documents, most of them better off elsewhere."""
    start = one_hot(labels)
    sizes = start.sum(axis=0)
    staying = (refine(evidence, start, 1, 2).responsibilities * start).sum(axis=0)
    is_remnant = (sizes < _REMNANT_SIZE * np.median(sizes)) & (staying < _REMNANT_LOYALTY * sizes)
    return np.where(start[:, is_remnant].any(axis=1), -1, labels)


def resize(evidence: Evidence, clustering: Clustering, homes: Integers, k: int, rng: np.random.Generator) -> Clustering:
    """Merges the cheapest pairs or halves the clusters that gain most by it, a few at a time, until there are k."""
    while clustering.k > k:
        pairs = cheapest_pairs(clustering, math.ceil(_RESIZE_RATE * (clustering.k - k)))
        clustering = settle(evidence, clustering.responsibilities @ one_hot(pairs), homes)
    while clustering.k < k:
        labels = clustering.responsibilities.argmax(axis=1)
        most = min(k - clustering.k, math.ceil(_RESIZE_RATE * clustering.k))
        start = one_hot(_halved(evidence, labels, most, rng))
        if start.shape[1] <= clustering.k:
            break
        clustering = settle(evidence, start, homes)
    return clustering


def _halved(evidence: Evidence, labels: Integers, most: int, rng: np.random.Generator) -> Integers:
    """The labels with up to `most` clusters cut in two."""
    halves = 2 * labels
    for cluster in np.unique(labels):
        rows = np.flatnonzero(labels == cluster)
        points = evidence.points[rows]
        halves[rows] += spherical_k_means(unit_rows(points - points.mean(axis=0)), 2, rng)
    parents = np.unique(halves) // 2
    within_parent = np.where(labels[:, None] == parents, np.float32(0), np.float32(-30))
    found = refine(evidence, one_hot(halves), 0, _HALVING_SWEEPS, leaning=within_parent)
    seconds = np.flatnonzero(np.diff(parents) == 0) + 1
    chosen = seconds[np.argsort(-merge_costs(found)[seconds, seconds - 1], kind="stable")[:most]]
    columns = found.responsibilities.argmax(axis=1)
    return 2 * labels + np.isin(columns, chosen)
