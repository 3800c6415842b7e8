"""How much a text is like the training documents, whatever algorithm clustered them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.arrays import Floats, Integers, Mask, Sparse, membership, unit_rows
from models.features import Features

# The share of new texts from the corpus's own source that are to be called unlike it.
UNLIKE_SHARE = 0.07
# A text with fewer known words than this share has to be this close.
_FEWEST_KNOWN, _CLOSE_COSINE = 0.2, 0.5
# A text whose words are this close to its cluster's always fits: among near copies, even the last 7% are alike.
_NEAR_COPY = 0.9
_MOST_PROTOTYPES = 1536
_DOCUMENTS_PER_PROTOTYPE = 4
_PROTOTYPE_DOCUMENTS = 12_000
_CALIBRATION_DOCUMENTS = 3000
_PROFILE_TERMS = 20_000


@dataclass(frozen=True)
class Resemblance:
    """With vectors, a text is compared to small groups of documents; without, to its cluster's words."""

    profiles: Floats  # (commonest terms, clusters): each cluster's mean weights, at unit length
    prototypes: Floats  # (groups, e): each group's mean vector, at unit length; empty without vectors
    threshold: float

    @classmethod
    def fit(cls, features: Features, clusters: Integers, k: int, random: np.random.Generator) -> Self:
        """The threshold comes from scores that leave each document out, as a new text's would."""
        weights = features.weights[:, :_PROFILE_TERMS]
        totals = (membership(clusters, k) @ weights).toarray()
        profiles = np.ascontiguousarray(unit_rows(totals).T)
        prototypes: Floats
        scores: Floats
        if features.vectors is None:
            own = _row_products(weights, totals.T, clusters)
            left_out = _cosine_without_self(own, weights.power(2).sum(axis=1), np.square(totals).sum(axis=1)[clusters])
            prototypes, scores = np.empty((0, 0), np.float32), left_out * _known_share(features)
        else:
            prototypes, scores = _prototypes(features.vectors[random.permutation(len(features))[:_PROTOTYPE_DOCUMENTS]])
        return cls(profiles, prototypes, float(np.quantile(scores, UNLIKE_SHARE)))

    def to_cluster(self, features: Features, clusters: Integers) -> Floats:
        """The cosine of each text's words to its cluster's, less for a text with many unknown words."""
        return _row_products(features.weights[:, :_PROFILE_TERMS], self.profiles, clusters) * _known_share(features)

    def fits(self, features: Features, to_cluster: Floats) -> Mask:
        score = to_cluster if features.vectors is None else (features.vectors @ self.prototypes.T).max(axis=1)
        # A tiny corpus's documents are so unlike each other that its threshold turns nothing away.
        is_foreign = features.counts.sum(axis=1) < _FEWEST_KNOWN * features.content_words
        fits: Mask = score >= np.where(is_foreign, max(self.threshold, _CLOSE_COSINE), self.threshold)
        return fits | (to_cluster >= _NEAR_COPY)


def _prototypes(vectors: Floats) -> tuple[Floats, Floats]:
    """Groups shuffled vectors around the first few. Returns the groups' means, and left-out scores of a sample."""
    seeds = vectors[: min(_MOST_PROTOTYPES, max(1, len(vectors) // _DOCUMENTS_PER_PROTOTYPE))]
    groups = (vectors @ seeds.T).argmax(axis=1)
    totals = membership(groups, len(seeds)) @ vectors
    # An outlier would be its own group, and would vouch for itself.
    totals[np.bincount(groups, minlength=len(seeds)) < 2] = 0
    prototypes = unit_rows(totals)
    sample, groups = vectors[-_CALIBRATION_DOCUMENTS:], groups[-_CALIBRATION_DOCUMENTS:]
    cosines, own = sample @ prototypes.T, totals[groups]
    squares = np.square(sample).sum(axis=1), np.square(own).sum(axis=1)
    cosines[np.arange(len(sample)), groups] = _cosine_without_self((sample * own).sum(axis=1), *squares)
    return prototypes, cosines.max(axis=1)


def _cosine_without_self(product: Floats, own_square: Floats, total_square: Floats) -> Floats:
    """x · (t − x) / ‖t − x‖, from x · t, ‖x‖² and ‖t‖²."""
    cosines: Floats = (product - own_square) / np.sqrt(np.maximum(total_square - 2 * product + own_square, 1e-3))
    return cosines


def _row_products(weights: Sparse, table: Floats, columns: Integers) -> Floats:
    """Each row of `weights` times its own column of `table`, (terms, columns)."""
    rows = np.repeat(np.arange(len(columns)), np.diff(weights.indptr))
    return np.bincount(rows, weights.data * table[weights.indices, columns[rows]], len(columns)).astype(np.float64)


def _known_share(features: Features) -> Floats:
    """Weights have unit length however few words are known; this is their length had all words counted."""
    share: Floats = np.sqrt(features.counts.sum(axis=1) / np.maximum(features.content_words, 1))
    return share
