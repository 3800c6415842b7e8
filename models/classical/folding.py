"""Folding in: how much of each document each fixed topic accounts for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import digamma, gammaln

from models.algorithms.interface import Prediction
from models.arrays import Floats, Integers, Sparse

_STEPS = 25
_BOUND_STEPS = 100
# A group's topic rows stay in the processor's cache through all of the steps.
_GROUP_CELLS = 2**17
_TINY = 1e-12
_DESCRIBED_TERMS = 20_000


def fold_in(rows: Sparse, topics: Floats, prior: float = 0) -> Floats:
    """(n, k) parts of each row's total plus `prior`, by EM from equal parts. `topics` (V, k) has columns of sum 1."""
    equal = np.ones((rows.shape[0], topics.shape[1]), np.float32)
    return _iterate(rows, topics, equal, lambda parts: parts + (prior + _TINY), _STEPS) + prior


def proportions(parts: Floats) -> Prediction:
    """A document's cluster is its largest topic. One with no part in any topic is an outlier."""
    floored = parts.astype(np.float64) + _TINY
    shares = floored / floored.sum(axis=1, keepdims=True)
    return Prediction(np.log(shares), shares.astype(np.float32), parts.max(axis=1) == 0)


def lifts(topics: Floats, rows: Sparse) -> Floats:
    """(k, commonest terms): ln of how much likelier a term is in a topic than in the corpus's `rows`."""
    overall = rows.sum(axis=0) / rows.sum() + _TINY
    logs: Floats = np.log(topics[:_DESCRIBED_TERMS].T / overall[:_DESCRIBED_TERMS] + 0.01)
    return logs


def variational_bounds(counts: Sparse, topics: Floats, alpha: float) -> Floats:
    """(n,) lower bounds on LDA's ln p(words | topics, α): Blei, Ng and Jordan's, with the best q(z) for each q(θ)."""

    def geometric_means(parts: Floats) -> Floats:
        means: Floats = np.exp(digamma(parts + alpha) - digamma((parts + alpha).sum(axis=-1, keepdims=True)))
        return means

    k = topics.shape[1]
    start = fold_in(counts, topics, alpha).astype(np.float64) - alpha
    gamma = _iterate(counts, topics, start.clip(0), geometric_means, _BOUND_STEPS) + alpha
    log_theta = digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))
    bounds: Floats = ((alpha - gamma) * log_theta + gammaln(gamma) - gammaln(alpha)).sum(axis=1)
    bounds += gammaln(k * alpha) - gammaln(gamma.sum(axis=1))
    for group, terms, values in _groups(counts, k):
        bounds[group] += (values * np.log(topics[terms] @ np.exp(log_theta[group, :, None]))[:, :, 0]).sum(axis=1)
    return bounds


def _iterate(rows: Sparse, topics: Floats, start: Floats, weigh: Callable[[Floats], Floats], steps: int) -> Floats:
    """Shares out each term among the topics, in proportion to topic × weigh(parts), and sums that into new parts."""
    result = np.zeros_like(start)
    for group, terms, values in _groups(rows, topics.shape[1]):
        tables, parts = topics[terms].astype(start.dtype, copy=False), start[group]
        for _ in range(steps):
            weights = weigh(parts)
            ratios = values / (tables @ weights[:, :, None])[:, :, 0]
            parts = weights * (ratios[:, None, :] @ tables)[:, 0, :]
        result[group] = parts
    return result


def _groups(rows: Sparse, k: int) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Rows of about one length, with their (rows, width) terms and values, padded with zero values.

    The width follows from a row's own length and each row has its own products, so its batch cannot change a bit of it.
    """
    lengths = np.diff(rows.indptr)
    steps = 2 ** np.maximum(np.frexp(lengths)[1] - 3, 2)
    widths = -(-lengths // steps) * steps
    for width in np.unique(widths[widths > 0]).tolist():
        alike, size = np.flatnonzero(widths == width), max(1, _GROUP_CELLS // (width * k))
        for first in range(0, len(alike), size):
            group = alike[first : first + size]
            is_real = np.arange(width) < lengths[group, None]
            entries = rows.indptr[group, None] + np.arange(width) * is_real
            yield group, rows.indices[entries], rows.data[entries] * is_real
