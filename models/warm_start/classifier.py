"""Turns a clustering into the linear classifier that has the last word on every document, old or new."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from models.arrays import Floats, Mask
from models.warm_start.mixture import linear_scores
from models.warm_start.seeding import membership, spherical_k_means
from models.warm_start.space import unit_rows
from models.warm_start.sweeps import Clustering, Evidence, linear_form

# The mixture takes a document's words as independent, and so is surer than it has reason to be.
_CONFIDENCE_SCALE = 0.4
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Classifier:
    """The part of a `Mixture` that depends on the clusters."""

    word_logits: Floats
    point_logits: Floats
    bias: Floats

    @classmethod
    def fit(cls, evidence: Evidence, clustering: Clustering) -> Self:
        return cls(*(_CONFIDENCE_SCALE * logits for logits in linear_form(evidence, clustering)))

    @classmethod
    def nearest_centre(cls, evidence: Evidence, k: int, rng: np.random.Generator) -> Self:
        """Plain k-means on the points."""
        centres = unit_rows(membership(spherical_k_means(evidence.points, k, rng)).T @ evidence.points)
        word_logits = np.zeros((evidence.weights.shape[1], len(centres)), np.float32)
        return cls(word_logits, np.ascontiguousarray(evidence.pull * centres.T), np.zeros(len(centres)))

    def assign(self, evidence: Evidence) -> Floats:
        """Responsibilities, (n, k) float32."""
        responsibilities = np.empty((len(evidence.points), len(self.bias)), np.float32)
        for first in range(0, len(responsibilities), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            logits = linear_scores(evidence.weights[rows], evidence.points[rows], *vars(self).values())
            responsibilities[rows] = softmax(logits, axis=1)
        return responsibilities

    def keep(self, clusters: Mask) -> Self:
        return type(self)(*(np.ascontiguousarray(logits[..., clusters]) for logits in vars(self).values()))


def first_complete(
    evidence: Evidence, clusterings: list[Clustering], k: int, rng: np.random.Generator
) -> tuple[Classifier, Floats]:
    """The classifier of the first clustering that leaves none of k clusters empty, and its responsibilities (n, k).

    With k near the number of distinct documents there may be none, since a cluster of one has no evidence but that
    document. K-means then fills as many clusters as the documents allow.
    """
    for clustering in clusterings:
        classifier = Classifier.fit(evidence, clustering)
        responsibilities = classifier.assign(evidence)
        if _in_use(responsibilities).sum() == k:
            return classifier, responsibilities
    classifier = Classifier.nearest_centre(evidence, k, rng)
    classifier = classifier.keep(_in_use(classifier.assign(evidence)))
    return classifier, classifier.assign(evidence)


def _in_use(responsibilities: Floats) -> Mask:
    return np.bincount(responsibilities.argmax(axis=1), minlength=responsibilities.shape[1]) > 0
