"""The leave-one-out mixture: its score, and the sweeps that raise it.

With weights x (n, V), points z (n, d) and responsibilities r (n, k), document i scores in cluster c

    s_ic = 1.25 · Σ_w x_iw · ln(C_wc / Σ_v C_vc)  +  pull · cos(z_i, Σ_j r_jc z_j)  +  size_power · ln π_c

where C = xᵀr + pseudo-counts, π is the clusters' smoothed share of the documents, and every sum over documents leaves
out document i. A document that could vote for its own cluster would never leave it, and EM would freeze at its start.
The rows of x have unit L2 norm, so a document's evidence grows as the root of its length and r stays soft.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import entr

from models.arrays import Floats, Integers, Mask, Sparse
from models.warm_start.backend import CPU, Backend

WORD_WEIGHT = 1.25
_PSEUDO_COUNT_SHARE = 0.1
# The kernels are compiled with the next four. After changing one, delete cpu/__pycache__.
PSEUDO_SIZE_SHARE = 0.1
NEGLIGIBLE_LOG_ODDS = -3.5
NEGLIGIBLE_MOVE = 0.02
LEAST_SQUARE = 1e-3
"""Of a centre's length, which is 0 once its only point is left out."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the mixture sees of the documents."""

    weights: Sparse
    points: Floats
    pull: float
    """How much the points count beside the words."""
    backend: Backend = CPU

    def __getitem__(self, rows: Integers) -> "Evidence":
        return replace(self, weights=self.weights[rows], points=self.points[rows])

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


@dataclass(frozen=True)
class Moves:
    """What `refine` asks of a backend."""

    sweeps: int
    word_weight: float
    pull: float
    size_power: float
    leaning: Floats | None


@dataclass(frozen=True)
class Swept:
    """What it gets back: a `Clustering`'s arrays, and the last sweep's sum of logsumexp(s_i)."""

    responsibilities: Floats
    affinities: Floats
    sizes: Floats
    total: float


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
    moves = Moves(sweeps, WORD_WEIGHT / temperature, evidence.pull / temperature, moving_power, leaning)
    swept = evidence.backend.sweep(evidence, start, moves)
    score = swept.total / len(start) - (size_power - moving_power) * size_entropy(swept.sizes)
    return Clustering(swept.responsibilities, swept.affinities, score, size_power)


def size_entropy(sizes: Floats) -> float:
    """The entropy, in nats, of the clusters' shares."""
    return float(entr(np.maximum(sizes, 0) / sizes.sum()).sum())
