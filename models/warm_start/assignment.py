"""Turns a clustering into the mixture that has the last word on every document, old or new."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from models.arrays import Floats, Integers, Mask
from models.warm_start.mixture import Mixture, Projection
from models.warm_start.seeding import centres_of, spherical_k_means
from models.warm_start.sweeps import Clustering, Evidence, linear_form

# The score takes a document's words as independent, and so is surer than it has reason to be.
_CONFIDENCE_SCALE = 0.4
_BLOCK_ROWS = 8192
_K_MEANS_STARTS_TIMES_K = 40
_MOST_MATCHED, _MATCHING_STEPS = 2_000_000, 60


def mixture_of(projection: Projection, evidence: Evidence, clustering: Clustering) -> Mixture:
    """The mixture that scores documents as the clustering would score new ones."""
    word_logits, point_logits, bias = linear_form(evidence, clustering)
    for logits in (word_logits, point_logits, bias):
        logits *= _CONFIDENCE_SCALE
    return Mixture(**vars(projection), word_logits=word_logits, point_logits=point_logits, bias=bias)


def assign(mixture: Mixture, evidence: Evidence) -> Floats:
    """Responsibilities, (n, k) float32."""
    responsibilities = np.empty((len(evidence.points), len(mixture.bias)), np.float32)
    for first in range(0, len(responsibilities), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        responsibilities[rows] = softmax(
            mixture.projected_scores(evidence.weights[rows], evidence.points[rows]), axis=1
        )
    return responsibilities


def first_complete(
    projection: Projection, evidence: Evidence, clusterings: list[Clustering], k: int, rng: np.random.Generator
) -> tuple[Mixture, Floats]:
    """The mixture of the first clustering that leaves none of k clusters empty, and its responsibilities (n, k).

    With k near the number of distinct documents there may be none, since a cluster of one has no evidence but that
    document. K-means then fills as many clusters as the documents allow.
    """
    for clustering in clusterings:
        mixture = mixture_of(projection, evidence, clustering)
        responsibilities = assign(mixture, evidence)
        if _in_use(responsibilities).sum() == k:
            return mixture, responsibilities
    centres = _best_centres(evidence.points, k, rng)
    in_use = _in_use(assign(_nearest_centre(projection, evidence, centres), evidence))
    mixture = _nearest_centre(projection, evidence, centres[in_use])
    return mixture, assign(mixture, evidence)


def _best_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    starts = max(1, _K_MEANS_STARTS_TIMES_K // k)
    outcomes = (centres_of(points, spherical_k_means(points, k, rng)) for _ in range(starts))
    return max(outcomes, key=lambda centres: float((points @ centres.T).max(axis=1).sum()))


def _nearest_centre(projection: Projection, evidence: Evidence, centres: Floats) -> Mixture:
    return Mixture(
        **vars(projection),
        word_logits=np.zeros((len(projection.relevance), len(centres)), np.float32),
        point_logits=np.ascontiguousarray(evidence.pull * centres.T),
        bias=np.zeros(len(centres)),
    )


def _in_use(responsibilities: Floats) -> Mask:
    return np.bincount(responsibilities.argmax(axis=1), minlength=responsibilities.shape[1]) > 0


def size_keeping_mixture(projection: Projection, evidence: Evidence, clustering: Clustering) -> Mixture:
    """The mixture, with its biases shifted until each cluster gets as many documents as it has in the clustering.

    That stands in for what held the documents in their clusters, which a new document does not bring along.
    """
    mixture = mixture_of(projection, evidence, clustering)
    rows = slice(None, None, 1 + clustering.responsibilities.size // _MOST_MATCHED)
    logits = mixture.projected_scores(evidence.weights[rows], evidence.points[rows]) / _CONFIDENCE_SCALE
    odds, factors = softmax(logits, axis=1) + 1e-30, np.ones(clustering.k)
    wanted = clustering.responsibilities[rows].sum(axis=0) + 1
    for _ in range(_MATCHING_STEPS):
        factors *= wanted / (factors * (1 / (odds @ factors) @ odds) + 1)
    return replace(mixture, bias=mixture.bias + _CONFIDENCE_SCALE * np.log(factors))


def without_empty(mixture: Mixture, evidence: Evidence) -> tuple[Mixture, Floats, Integers]:
    """The mixture of the clusters that are some document's first choice, its responsibilities, and those clusters."""
    responsibilities = assign(mixture, evidence)
    kept = np.flatnonzero(_in_use(responsibilities))
    if len(kept) == len(mixture.bias):
        return mixture, responsibilities, kept
    word_logits, point_logits, bias = (
        part.take(kept, axis=-1) for part in (mixture.word_logits, mixture.point_logits, mixture.bias)
    )
    mixture = replace(mixture, word_logits=word_logits, point_logits=point_logits, bias=bias)
    return mixture, assign(mixture, evidence), kept
