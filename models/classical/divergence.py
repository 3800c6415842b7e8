"""X ≈ W Hᵀ with the least generalised KL divergence, Σ x ln(x / y) − x + y. W is (n, k) and H is (V, k).

PLSA's EM and Lee and Seung's multiplicative updates multiply each factor by the same sums. EM takes both sums from the
old factors, and NMF takes H's from the new W.
"""

from collections.abc import Iterator

import numpy as np

from models.arrays import Floats, Integers, Sparse
from models.kernel import kernel

# A factor at zero could never grow again, and the processor is slow on subnormal numbers.
_SMALLEST_FACTOR = 1e-12
# Keeps the divergence finite for a model that gives some word of a document no weight at all.
SMALLEST_ESTIMATE = 1e-9


def plsa_steps(rows: Sparse, parts: Floats, topics: Floats) -> Iterator[float]:
    """Gives the divergence per unit of X, then improves both factors in place. H's columns are p(term | topic)."""
    while True:
        estimates, for_parts, for_topics = _ratio_sums(rows, parts, topics, of_parts=True, of_topics=True)
        yield _divergence(rows, parts, topics, estimates)
        _multiply(parts, for_parts)
        _multiply(topics, for_topics / _totals(topics * for_topics))


def multiplicative_steps(rows: Sparse, parts: Floats, topics: Floats) -> Iterator[float]:
    """Gives the divergence per unit of X, then improves W and after it H, in place."""
    while True:
        estimates, for_parts, _ = _ratio_sums(rows, parts, topics, of_parts=True)
        yield _divergence(rows, parts, topics, estimates)
        _multiply(parts, np.divide(for_parts, _totals(topics), out=for_parts))
        _, _, for_topics = _ratio_sums(rows, parts, topics, of_topics=True)
        _multiply(topics, for_topics / _totals(parts))


def kl_error(rows: Sparse, parts: Floats, topics: Floats) -> float:
    """The divergence over Σ x, without forming W Hᵀ."""
    estimates, _, _ = _ratio_sums(rows, parts, topics)
    return _divergence(rows, parts, topics, estimates)


def _divergence(rows: Sparse, parts: Floats, topics: Floats, estimates: Floats) -> float:
    logs = (rows.data * np.log(rows.data / np.maximum(estimates, SMALLEST_ESTIMATE))).sum(dtype=np.float64)
    modelled = np.sum(_totals(parts) * _totals(topics), dtype=np.float64)
    return max(float((logs + modelled) / rows.data.sum(dtype=np.float64) - 1), 0)


def _totals(factor: Floats) -> Floats:
    totals: Floats = factor.sum(axis=0, dtype=np.float64).astype(factor.dtype)
    return totals


def _multiply(factor: Floats, by: Floats) -> None:
    np.maximum(np.multiply(factor, by, out=factor), _SMALLEST_FACTOR, out=factor)


def _ratio_sums(
    rows: Sparse, parts: Floats, topics: Floats, *, of_parts: bool = False, of_topics: bool = False
) -> tuple[Floats, Floats, Floats]:
    """W Hᵀ where X is not zero, then (X / W Hᵀ) H and (X / W Hᵀ)ᵀ W. A sum that is not asked for has no rows."""
    for_parts = np.zeros((len(parts) * of_parts, parts.shape[1]), np.float32)
    for_topics = np.zeros((len(topics) * of_topics, parts.shape[1]), np.float32)
    factors = np.ascontiguousarray(parts), np.ascontiguousarray(topics)
    return _one_pass(rows.indptr, rows.indices, rows.data, *factors, for_parts, for_topics), for_parts, for_topics


@kernel
def _one_pass(
    starts: Integers,
    terms: Integers,
    values: Floats,
    parts: Floats,
    topics: Floats,
    for_parts: Floats,
    for_topics: Floats,
) -> Floats:
    """Fetching a term's row of H from memory is the main cost, so all that needs it is done then."""
    estimates, k = np.empty(len(terms), np.float32), parts.shape[1]
    for row in range(len(parts)):
        for entry in range(starts[row], starts[row + 1]):
            term, total = np.uint32(terms[entry]), np.float32(0)
            for topic in range(k):
                total += parts[row, topic] * topics[term, topic]
            estimates[entry], ratio = total, values[entry] / total
            if len(for_parts):
                for topic in range(k):
                    for_parts[row, topic] += ratio * topics[term, topic]
            if len(for_topics):
                for topic in range(k):
                    for_topics[term, topic] += ratio * parts[row, topic]
    return estimates
