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
        estimates = _estimates(rows, parts, topics)
        yield _divergence(rows, parts, topics, estimates)
        for_parts, for_topics = _ratio_sums(rows, estimates, topics), _ratio_sums(rows, estimates, parts, True)
        _multiply(parts, for_parts)
        _multiply(topics, for_topics / _totals(topics * for_topics))


def multiplicative_steps(rows: Sparse, parts: Floats, topics: Floats) -> Iterator[float]:
    """Gives the divergence per unit of X, then improves W and after it H, in place."""
    while True:
        estimates = _estimates(rows, parts, topics)
        yield _divergence(rows, parts, topics, estimates)
        _multiply(parts, _ratio_sums(rows, estimates, topics) / _totals(topics))
        sums = _ratio_sums(rows, _estimates(rows, parts, topics), parts, True)
        _multiply(topics, sums / _totals(parts))


def kl_error(rows: Sparse, parts: Floats, topics: Floats) -> float:
    """The divergence over Σ x, without forming W Hᵀ."""
    return _divergence(rows, parts, topics, _estimates(rows, parts, topics))


def _divergence(rows: Sparse, parts: Floats, topics: Floats, estimates: Floats) -> float:
    logs = (rows.data * np.log(rows.data / np.maximum(estimates, SMALLEST_ESTIMATE))).sum(dtype=np.float64)
    return max(
        float(
            (logs + np.sum(_totals(parts) * _totals(topics), dtype=np.float64)) / rows.data.sum(dtype=np.float64) - 1
        ),
        0,
    )


def _totals(factor: Floats) -> Floats:
    totals: Floats = factor.sum(axis=0, dtype=np.float64).astype(factor.dtype)
    return totals


def _multiply(factor: Floats, by: Floats) -> None:
    np.maximum(np.multiply(factor, by, out=factor), _SMALLEST_FACTOR, out=factor)


def _ratio_sums(rows: Sparse, estimates: Floats, factor: Floats, by_term: bool = False) -> Floats:
    """(X / W Hᵀ) H or, `by_term`, (X / W Hᵀ)ᵀ W."""
    ratios = Sparse((rows.data / estimates, rows.indices, rows.indptr), rows.shape)
    sums: Floats = (ratios.T if by_term else ratios) @ factor
    return sums


def _estimates(rows: Sparse, parts: Floats, topics: Floats) -> Floats:
    """W Hᵀ where X is not zero."""
    return _sampled_product(rows.indptr, rows.indices, np.ascontiguousarray(parts), np.ascontiguousarray(topics))


@kernel
def _sampled_product(starts: Integers, terms: Integers, parts: Floats, topics: Floats) -> Floats:
    estimates = np.empty(len(terms), np.float32)
    for row, own in enumerate(parts):
        for entry in range(starts[row], starts[row + 1]):
            term, total = terms[entry], np.float32(0)
            for topic in range(len(own)):
                total += own[topic] * topics[term, topic]
            estimates[entry] = total
    return estimates
