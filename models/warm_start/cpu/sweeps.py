"""Sweeps that move one document at a time. The score is defined in models/warm_start/sweeps.py."""

import numpy as np

from models.arrays import Floats, Integers
from models.kernel import kernel
from models.warm_start.sweeps import (
    LEAST_SQUARE,
    NEGLIGIBLE_LOG_ODDS,
    NEGLIGIBLE_MOVE,
    PSEUDO_SIZE_SHARE,
    Evidence,
    Moves,
    Swept,
)

_LANES = 8


def sweep(evidence: Evidence, start: Floats, moves: Moves) -> Swept:
    weights, points, k = evidence.weights, evidence.points, start.shape[1]
    entries = weights.indptr, weights.indices, weights.data
    # Idle clusters pad the rows to whole vector registers.
    responsibilities = np.zeros((len(start), -(-k // _LANES) * _LANES), np.float32)
    responsibilities[:, :k] = start
    counts = word_counts(evidence, responsibilities, k)
    scores = np.empty(start.shape, np.float32)
    for _ in range(moves.sweeps):
        centres = points.T @ responsibilities[:, :k]
        _leave_out_cosines(np.matmul(points, centres, out=scores), centres, responsibilities, moves.pull)
        if moves.leaning is not None:
            scores += moves.leaning
        sizes = responsibilities.sum(axis=0)
        total = _sweep(*entries, counts, responsibilities, sizes, scores, moves.word_weight, moves.size_power)
    if moves.leaning is not None:
        scores -= moves.leaning
    return Swept(responsibilities[:, :k], responsibilities[:, :k].T @ scores, sizes, total)


def word_counts(evidence: Evidence, responsibilities: Floats, k: int) -> Floats:
    """C, (V, columns of the responsibilities)."""
    weights = evidence.weights
    counts = np.repeat(evidence.background[:, None] / k, responsibilities.shape[1], axis=1)
    _add_documents(weights.indptr, weights.indices, weights.data, responsibilities, counts)
    return counts


@kernel
def _add_documents(starts: Integers, words: Integers, weights: Floats, shares: Floats, counts: Floats) -> None:
    for i in range(len(shares)):
        _add_document(words[starts[i] : starts[i + 1]], weights[starts[i] : starts[i + 1]], shares[i], counts)


@kernel
def _add_document(words: Integers, weights: Floats, shares: Floats, counts: Floats) -> None:
    for entry in range(len(words)):
        word, weight = np.uint32(words[entry]), weights[entry]
        for c in range(len(shares)):
            counts[word, c] += weight * shares[c]


@kernel
def _leave_out_cosines(products: Floats, centres: Floats, responsibilities: Floats, pull: float) -> None:
    """Turns the products (n, k) of unit points with centres (d, k) into pull · cos(point, centre less that point)."""
    squares = (centres * centres).sum(axis=0)
    for i in range(len(products)):
        for c in range(len(squares)):
            product, own = products[i, c], responsibilities[i, c]
            square = max(squares[c] - own * (product + product - own), np.float32(LEAST_SQUARE))
            products[i, c] = np.float32(pull) * (product - own) / np.sqrt(square)


@kernel
def _sweep(
    starts: Integers,
    words: Integers,
    weights: Floats,
    counts: Floats,
    responsibilities: Floats,
    sizes: Floats,
    scores: Floats,
    word_weight: float,
    size_power: float,
) -> float:
    """Moves the documents one at a time, and returns the sum of their logsumexp(s_i).

    `scores` (n, k) comes in as the points' term and goes out as s. The counts, responsibilities and sizes follow each
    move, which converges in fewer sweeps than moving all documents at once, and cannot oscillate.
    """
    n, k = scores.shape
    width = responsibilities.shape[1]
    totals = np.zeros(width, np.float64)
    for row in range(len(counts)):
        for c in range(width):
            totals[c] += counts[row, c]
    pseudo_size, power = np.float32(PSEUDO_SIZE_SHARE * n / k), np.float32(size_power)
    word_scores, move = np.zeros(width, np.float32), np.zeros(width, np.float32)
    result = 0.0
    for i in range(n):
        own, score = responsibilities[i], scores[i]
        word_scores[:] = 0
        length = np.float32(0)
        for entry in range(starts[i], starts[i + 1]):
            word, weight = np.uint32(words[entry]), weights[entry]
            length += weight
            for c in range(width):
                word_scores[c] += weight * _log(counts[word, c] - weight * own[c])
        last_member = False
        for c in range(k):
            score[c] += np.float32(word_weight) * (
                word_scores[c] - length * _log(np.float32(totals[c]) - length * own[c])
            )
            score[c] += power * _log((sizes[c] - own[c] + pseudo_size) / np.float32(n))
            last_member |= sizes[c] - own[c] < min(own[c], np.float32(0.5))
        result += _sparse_softmax(score, move)
        distance = np.float32(0)
        for c in range(width):
            move[c] -= own[c]
            distance += abs(move[c])
        if distance > NEGLIGIBLE_MOVE and not last_member:
            for c in range(width):
                own[c] += move[c]
                sizes[c] += move[c]
                totals[c] += length * move[c]
            _add_document(words[starts[i] : starts[i + 1]], weights[starts[i] : starts[i + 1]], move, counts)
    return result


@kernel
def _sparse_softmax(scores: Floats, shares: Floats) -> float:
    """Writes the softmax of the scores, less its negligible tail, into `shares` and returns their logsumexp."""
    best, total = scores[0], np.float32(0)
    for c in range(len(scores)):
        best = max(best, scores[c])
    shares[:] = 0
    for c in range(len(scores)):
        if scores[c] - best > NEGLIGIBLE_LOG_ODDS:
            shares[c] = np.exp(scores[c] - best)
            total += shares[c]
    for c in range(len(scores)):
        shares[c] /= total
    return float(best + np.log(total))


@kernel
def _log(value: np.float32) -> np.float32:
    """ln(value) to within 0.001, in arithmetic that vectorises where a call to the C library would not.

    A float's bits, read as an integer, are a piecewise linear log2. A cubic in the mantissa m supplies the bend.
    """
    bits = np.float32(value).view(np.int32)
    m = np.float32(np.int32(bits & 0x7FFFFF)) * np.float32(2.0**-23)
    linear = np.float32(bits) * np.float32(np.log(2) * 2.0**-23) - np.float32(127 * np.log(2))
    return linear + m * (np.float32(1) - m) * (np.float32(0.2931) - np.float32(0.1085) * m)
