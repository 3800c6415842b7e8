"""The fitted mixture, which scores any document against the clusters. It needs only NumPy and SciPy."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Sparse
from models.warm_start.relevance import emphasise
from models.warm_start.space import project, times


@dataclass(frozen=True)
class Mixture:
    """A linear classifier over a document's words and its point in the space of `embed`.

    A row's results do not depend on the other rows of its batch.
    """

    relevance: Floats
    """(V,) how far each word keeps to one subject."""
    word_basis: Floats
    """(V, r) LSA directions."""
    joint_basis: Floats
    """(e + r, d) principal directions of vectors and LSA together; unused without vectors."""
    word_logits: Floats
    """(V, k)."""
    point_logits: Floats
    """(d, k)."""
    bias: Floats
    """(k,)."""

    def scores(self, weights: Sparse, vectors: Floats | None) -> Floats:
        """(n, k) float64 logits, whose softmax is the confidence in each cluster."""
        weights = emphasise(weights, self.relevance)
        points = project(weights, vectors, self.word_basis, self.joint_basis)
        return linear_scores(weights, points, self.word_logits, self.point_logits, self.bias)

    def embed(self, weights: Sparse, vectors: Floats | None) -> Floats:
        """(n, d) float32 points of unit length, or zero where a document has nothing that the model knows."""
        return project(emphasise(weights, self.relevance), vectors, self.word_basis, self.joint_basis)


def linear_scores(weights: Sparse, points: Floats, word_logits: Floats, point_logits: Floats, bias: Floats) -> Floats:
    """(n, k) float64 logits of emphasised weights (n, V) and points (n, d)."""
    logits: Floats = times(points, point_logits).astype(np.float64)
    logits += weights @ word_logits
    logits += bias
    return logits
