"""Adjusts given clusters to the documents, to k and to the user's categories."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Integers
from models.guidance import Cues
from models.warm_start.merging import merge_down
from models.warm_start.seeding import spherical_k_means
from models.warm_start.sweeps import Clustering, Evidence, refine


def follow(
    evidence: Evidence, labels: Integers, categories: list[Cues], k: int | None, rng: np.random.Generator
) -> tuple[Clustering, dict[int, int]]:
    """The clustering, and the cluster of each category that matches some documents."""
    k = k or max(len(np.unique(labels[labels >= 0])), len(categories))
    for _ in range(k - len(np.unique(labels[labels >= 0]))):
        rows = np.flatnonzero(labels == np.bincount(labels[labels >= 0]).argmax())
        labels[rows[spherical_k_means(evidence.points[rows], 2, rng) > 0]] = labels.max() + 1
    start = (labels[:, None] == np.unique(labels[labels >= 0])).astype(np.float32)
    found = merge_down(evidence, refine(evidence, start, 0, 2), k)
    means = (evidence.weights.T @ found.responsibilities) / (found.sizes + 1)
    matches = np.array([(cues.keywords.sum(axis=0) + cues.examples.sum(axis=0)) @ means for cues in categories])
    matches = matches.reshape(len(categories), found.k)
    pairs = zip(*linear_sum_assignment(matches, maximize=True), strict=True)
    return found, {int(category): int(column) for category, column in pairs if matches[category, column] > 0}
