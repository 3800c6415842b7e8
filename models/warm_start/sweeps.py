"""The leave-one-out mixture: its score, and the sweeps that raise it.

With weights x (n, V), points z (n, d) and responsibilities r (n, k), document i scores in cluster c

    s_ic = 1.25 · Σ_w x_iw · ln(C_wc / Σ_v C_vc)  +  pull · cos(z_i, Σ_j r_jc z_j)  +  size_power · ln π_c

where C = xᵀr + pseudo-counts, π is the clusters' smoothed share of the documents, and every sum over documents leaves
out document i. A document that could vote for its own cluster would never leave it, and EM would freeze at its start.
The rows of x have unit L2 norm, so a document's evidence grows as the root of its length and r stays soft.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr

from models.arrays import Floats, Integers, Mask, Sparse, unit_rows
from models.kernel import kernel

_WORD_WEIGHT = 1.25
_PSEUDO_COUNT_SHARE = 0.1
_PSEUDO_SIZE_SHARE = 0.1
_LANES = 8
_NEGLIGIBLE_LOG_ODDS = -3.5
_NEGLIGIBLE_MOVE = 0.02


@dataclass(frozen=True)
class Evidence:
    """What the mixture sees of the documents."""

    weights: Sparse
    points: Floats
    pull: float
    """How much the points count beside the words."""

    def __getitem__(self, rows: Integers) -> "Evidence":
        return Evidence(self.weights[rows], self.points[rows], self.pull)

    @cached_property
    def background(self) -> Floats:
        """(V,) pseudo-counts that the clusters share out: half follow the corpus's frequencies and half are flat."""
        totals = self.weights.sum(axis=0)
        pseudo_counts: Floats = _PSEUDO_COUNT_SHARE * (totals + totals.sum() / max(len(totals), 1) + 1e-6)
        return pseudo_counts


@dataclass(frozen=True)
class Clustering:
    """The outcome of some sweeps."""

    responsibilities: Floats
    """(n, k)."""
    affinities: Floats
    """(k, k) total score, in the column's cluster, of the documents in the row's cluster."""
    score: float
    """The mean of logsumexp(s_i). It needs no labels, and compares clusterings of equal k and size power."""
    size_power: float

    @property
    def k(self) -> int:
        return int(self.responsibilities.shape[1])

    @cached_property
    def sizes(self) -> Floats:
        """(k,)."""
        sizes: Floats = self.responsibilities.sum(axis=0, dtype=np.float64)
        return sizes

    @property
    def deserted(self) -> Mask:
        """(k,) the clusters that hold little more than their last member."""
        return self.sizes < 2


def refine(
    evidence: Evidence,
    start: Floats,
    size_power: float,
    sweeps: int,
    temperature: float = 1,
    leaning: Floats | None = None,
) -> Clustering:
    """Sweeps over the documents, from the responsibilities `start` (n, k). The temperature divides their evidence.

    A size power over 1 would drain the small clusters, so the excess moves no document and only counts in the score.
    `leaning` (n, k) is added to the documents' scores: it moves them, and is no part of the affinities.
    """
    moving_power = float(min(size_power, 1))
    weights, points, k = evidence.weights, evidence.points, start.shape[1]
    # Idle clusters pad the rows to whole vector registers.
    responsibilities = np.zeros((len(start), -(-k // _LANES) * _LANES), np.float32)
    responsibilities[:, :k] = start
    counts = _word_counts(evidence, responsibilities, k)
    scores = np.empty(start.shape, np.float32)
    for _ in range(sweeps):
        centres = points.T @ responsibilities[:, :k]
        _leave_out_cosines(
            np.matmul(points, centres, out=scores), centres, responsibilities, evidence.pull / temperature
        )
        if leaning is not None:
            scores += leaning
        sizes = responsibilities.sum(axis=0)
        total = _sweep(
            weights.indptr,
            weights.indices,
            weights.data,
            counts,
            responsibilities,
            sizes,
            scores,
            _WORD_WEIGHT / temperature,
            moving_power,
        )
    if leaning is not None:
        scores -= leaning
    score = total / len(start) - (size_power - moving_power) * size_entropy(sizes)
    return Clustering(responsibilities[:, :k], responsibilities[:, :k].T @ scores, score, size_power)


def size_entropy(sizes: Floats) -> float:
    """The entropy, in nats, of the clusters' shares."""
    return float(entr(np.maximum(sizes, 0) / sizes.sum()).sum())


def linear_form(evidence: Evidence, clustering: Clustering) -> tuple[Floats, Floats, Floats]:
    """The score of a new document as word logits (V, k), point logits (d, k) and a bias (k,)."""
    responsibilities, sizes = np.ascontiguousarray(clustering.responsibilities), clustering.sizes
    word_logits = _word_counts(evidence, responsibilities, clustering.k)
    word_logits /= word_logits.sum(axis=0, dtype=np.float64)
    np.log(word_logits, out=word_logits)
    # What a word adds to every cluster alike changes no choice, and would only use up float32's digits.
    word_logits -= word_logits.mean(axis=1, keepdims=True)
    word_logits *= _WORD_WEIGHT
    point_logits = evidence.pull * unit_rows(responsibilities.T @ evidence.points).T
    bias = clustering.size_power * np.log(sizes / sizes.mean() + _PSEUDO_SIZE_SHARE)
    return word_logits, np.ascontiguousarray(point_logits), bias


def _word_counts(evidence: Evidence, responsibilities: Floats, k: int) -> Floats:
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
            square = max(squares[c] - own * (product + product - own), np.float32(1e-3))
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
    pseudo_size, power = np.float32(_PSEUDO_SIZE_SHARE * n / k), np.float32(size_power)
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
        if distance > _NEGLIGIBLE_MOVE and not last_member:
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
        if scores[c] - best > _NEGLIGIBLE_LOG_ODDS:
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
