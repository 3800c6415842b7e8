"""The fitted mixture, which scores new documents against the clusters."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Sparse

LSA_WEIGHT = 0.6


def unit_rows(points: Floats) -> Floats:
    """Scale each row to unit length, leaving zero rows as they are."""
    scaled: Floats = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    return scaled


def word_shares(weights: Sparse) -> Sparse:
    """Scale each row to sum 1."""
    totals = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return Sparse((weights.data / totals, weights.indices, weights.indptr), shape=weights.shape)


def embed(weights: Sparse, vectors: Floats | None, basis: Floats) -> Floats:
    """Join the encoder's vectors (n, e) and the LSA of the weights (n, V) under a basis (V, r)."""
    points = unit_rows(weights @ basis)
    if vectors is not None:
        points = unit_rows(np.hstack([vectors, LSA_WEIGHT * points]))
    return points.astype(np.float32)


@dataclass(frozen=True)
class Mixture:
    """A linear classifier over a document's words and its embedding."""

    basis: Floats  # (V, r)
    word_logits: Floats  # (V, k)
    centres: Floats  # (k, d)

    def scores(self, weights: Sparse, vectors: Floats | None) -> Floats:
        """Return each document's logits over the clusters, (n, k)."""
        logits: Floats = np.einsum("nd,kd->nk", self.embed(weights, vectors), self.centres, dtype=np.float64)
        logits += word_shares(weights) @ self.word_logits
        return logits

    def embed(self, weights: Sparse, vectors: Floats | None) -> Floats:
        """Return compact vectors for similarity search, (n, d)."""
        return embed(weights, vectors, self.basis)
