"""Turns a clustering into the mixture that has the last word on every document, old or new."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from models.arrays import Floats, Integers, Mask, Sparse, unit_rows
from models.warm_start.cpu.sweeps import word_counts
from models.warm_start.mixture import Mixture, Projection
from models.warm_start.seeding import best_centres
from models.warm_start.sweeps import PSEUDO_SIZE_SHARE, WORD_WEIGHT, Clustering, Evidence

# The score takes a document's words as independent, and so is surer than it has reason to be.
_CONFIDENCE_SCALE = 0.4
_BLOCK_ROWS = 8192
_K_MEANS_STARTS_TIMES_K = 40
_MOST_MATCHED, _MATCHING_STEPS = 2_000_000, 60


def linear_form(evidence: Evidence, clustering: Clustering) -> tuple[Floats, Floats, Floats]:
    """The score of a new document as word logits (V, k), point logits (d, k) and a bias (k,)."""
    responsibilities, sizes = np.ascontiguousarray(clustering.responsibilities), clustering.sizes
    word_logits = word_counts(evidence, responsibilities, clustering.k)
    word_logits /= word_logits.sum(axis=0, dtype=np.float64)
    np.log(word_logits, out=word_logits)
    # What a word adds to every cluster alike changes no choice, and would only use up float32's digits.
    word_logits -= word_logits.mean(axis=1, keepdims=True)
    word_logits *= WORD_WEIGHT
    point_logits = evidence.pull * unit_rows(responsibilities.T @ evidence.points).T
    bias = clustering.size_power * np.log(sizes / sizes.mean() + PSEUDO_SIZE_SHARE)
    return word_logits, np.ascontiguousarray(point_logits), bias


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


def shares_of(mixture: Mixture, evidence: Evidence, rows: slice, leaning: Floats | float = 0) -> Floats:
    """Some documents' responsibilities (n, k), as sharp as in a sweep."""
    logits = mixture.projected_scores(evidence.weights[rows], evidence.points[rows]) / _CONFIDENCE_SCALE
    shares: Floats = softmax(logits + leaning, axis=1)
    return shares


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
    centres = best_centres(evidence.points, k, max(1, _K_MEANS_STARTS_TIMES_K // k), rng)
    in_use = _in_use(assign(_nearest_centre(projection, evidence, centres), evidence))
    mixture = _nearest_centre(projection, evidence, centres[in_use])
    return mixture, assign(mixture, evidence)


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
    return with_sizes(mixture_of(projection, evidence, clustering), evidence, clustering.responsibilities)


def with_sizes(mixture: Mixture, evidence: Evidence, responsibilities: Floats | Sparse) -> Mixture:
    """The mixture, with its biases shifted until it shares the documents out as the responsibilities (n, k) do."""
    n, k = responsibilities.shape
    rows = slice(None, None, 1 + n * k // _MOST_MATCHED)
    odds, factors = shares_of(mixture, evidence, rows) + 1e-30, np.ones(k)
    wanted = responsibilities[rows].sum(axis=0) + 1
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


def heirs(overlap: Floats) -> Mask:
    """Which clusters stem from which earlier groups: either holds most of the other.

    `overlap` (1 + groups, k) counts the documents that they share. Its first row is of those in no group.
    """
    is_heir: Mask = (2 * overlap > overlap.sum(axis=1, keepdims=True)) | (2 * overlap > overlap.sum(axis=0))
    is_heir[0] = False
    return is_heir
