"""A Gaussian mixture over embeddings, with one full covariance that all components share.

With a covariance each, components split the short documents, which lie near the origin, from the long ones.
scikit-learn's shared covariance costs n·k·d² for each step of EM, and this one n·k·d.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from models.arrays import Floats, membership, unit_rows
from models.warm_start.seeding import spherical_k_means

_STARTS = 6
_FIRST_STEPS, _LAST_STEPS = 10, 30
# Of the points' mean variance, added to the covariance's diagonal.
_RIDGE = 0.05


@dataclass(frozen=True)
class TiedMixture:
    slopes: Floats  # (d, k): Σ⁻¹ μ_y
    intercepts: Floats  # (k,): ln p(y) − μ_yᵀ Σ⁻¹ μ_y / 2

    def logits(self, points: Floats) -> Floats:
        """ln p(y|z), less the part that all y share."""
        return points @ self.slopes + self.intercepts


@dataclass(frozen=True)
class Clusters:
    """A mixture's clusters, and for each the diagonal Gaussian with the mean and variance of its members' q(z|x)."""

    mixture: TiedMixture
    embeddings: Floats  # (documents, d)
    responsibilities: Floats  # (documents, k)
    means: Floats  # (k, d)
    scales: Floats  # (k, d)
    shares: Floats  # (k,)

    @classmethod
    def of(cls, mixture: TiedMixture, embeddings: Floats, log_scales: Floats) -> Self:
        responsibilities = softmax(mixture.logits(embeddings), axis=1)
        sizes = responsibilities.sum(axis=0)[:, None] + 1e-6
        means = responsibilities.T @ embeddings / sizes
        squares = responsibilities.T @ (np.square(embeddings, dtype=np.float64) + np.exp(2 * log_scales)) / sizes
        scales = np.sqrt(np.maximum(squares - np.square(means), 1e-4))
        return cls(mixture, embeddings, responsibilities, means, scales, sizes[:, 0] / len(embeddings))


def fit_mixture(embeddings: Floats, metric: Floats, k: int, random: np.random.Generator) -> TiedMixture:
    """EM from the likeliest of a few starts by k-means. It has fewer than k components if so few embeddings differ.

    Distances, for k-means and the ridge, are those of `embeddings @ metric`.
    """
    points = embeddings.astype(np.float64) @ metric
    directions = unit_rows(points - points.mean(axis=0)).astype(np.float32)
    starts = (membership(spherical_k_means(directions, k, random)).T.toarray() for _ in range(_STARTS))
    best, _ = max((improve(points, start, _FIRST_STEPS) for start in starts), key=lambda outcome: outcome[1])
    best, _ = improve(points, softmax(best.logits(points), axis=1), _LAST_STEPS)
    return TiedMixture(metric @ best.slopes, best.intercepts)


def improve(points: Floats, responsibilities: Floats, steps: int) -> tuple[TiedMixture, float]:
    """The mixture after some steps of EM, and its mean log-likelihood up to a constant."""
    moments = points.T @ points / len(points)
    moments += (_RIDGE * points.var(axis=0).mean() + 1e-9) * np.eye(len(moments))
    for _ in range(steps):
        sizes = responsibilities.sum(axis=0, dtype=np.float64) + 1e-9
        means, shares = responsibilities.T @ points / sizes[:, None], sizes / len(points)
        precision = np.linalg.inv(moments - (shares * means.T) @ means)
        slopes = precision @ means.T
        mixture = TiedMixture(slopes, np.log(shares) - 0.5 * (means.T * slopes).sum(axis=0))
        responsibilities = softmax(logits := mixture.logits(points), axis=1)
    shared = 0.5 * (np.linalg.slogdet(precision)[1] - (precision * moments).sum())
    return mixture, float(logsumexp(logits, axis=1).mean() + shared)
