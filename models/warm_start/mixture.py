"""The fitted mixture, which scores any document against the clusters. It needs only NumPy and SciPy.

Every field is an array, and a row's results do not depend on the other rows of its batch.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Sparse
from models.warm_start.relevance import emphasise
from models.warm_start.space import project, times


@dataclass(frozen=True)
class Projection:
    """Turns TF-IDF weights (n, V) and sentence vectors (n, e) into what the clusters are judged on."""

    relevance: Floats
    """(V,) how far each word keeps to one subject."""
    word_basis: Floats
    """(V, r) LSA directions: of the plain weights where there are vectors, and of the emphasised ones otherwise."""
    joint_basis: Floats
    """(e + r, d) principal directions of vectors and LSA together; unused without vectors."""

    def apply(self, weights: Sparse, vectors: Floats | None) -> tuple[Sparse, Floats]:
        """Emphasised weights (n, V) and points (n, d)."""
        emphasised = emphasise(weights, self.relevance)
        lsa_input = emphasised if vectors is None else weights
        return emphasised, project(lsa_input, vectors, self.word_basis, self.joint_basis)


@dataclass(frozen=True)
class Mixture(Projection):
    """A linear classifier over a document's emphasised weights and its point."""

    word_logits: Floats
    """(V, k)."""
    point_logits: Floats
    """(d, k)."""
    bias: Floats
    """(k,)."""

    def score_and_embed(self, weights: Sparse, vectors: Floats | None) -> tuple[Floats, Floats]:
        """(n, k) float64 logits, whose softmax is the confidence in each cluster, and (n, d) float32 points.

        A point has unit length, or is zero where a document has nothing that the model knows.
        """
        emphasised, points = self.apply(weights, vectors)
        return self.projected_scores(emphasised, points), points

    def projected_scores(self, emphasised: Sparse, points: Floats) -> Floats:
        """The logits of documents that have been through `apply`."""
        logits: Floats = times(points, self.point_logits).astype(np.float64)
        logits += emphasised @ self.word_logits
        logits += self.bias
        return logits
