"""Refines a sample's mixture on the rest of the corpus, by one step of EM in which only the clusters' sums are held.

The mixture has not seen those documents, so each is left out of its own score as in the sweeps.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse

from models.arrays import Floats, Sparse, membership
from models.features import Features
from models.guidance import Earlier
from models.warm_start.assignment import heirs, mixture_of, shares_of, with_sizes, without_empty
from models.warm_start.continuing import HOLD
from models.warm_start.evidence import plain_evidence
from models.warm_start.mixture import Mixture, Projection
from models.warm_start.search import WarmStart
from models.warm_start.sweeps import Clustering, Evidence

_BLOCK_ROWS = 8192
_NEGLIGIBLE_SHARE = 0.03


def refined(
    found: WarmStart, sample: Features, earlier: Earlier | None, rest: Iterable[tuple[Features, Earlier | None]]
) -> WarmStart:
    """The clusters keep the sizes that they have in the sample. If one would still end up empty, nothing changes."""
    mixture, k = found.mixture, found.responsibilities.shape[1]
    sampled = plain_evidence(mixture, sample.weights, sample.vectors)
    shares = _shares(mixture, sampled)
    counts, centres = shares.T @ sampled.weights, shares.T @ sampled.points
    is_heir = None if earlier is None else heirs((membership(earlier.groups + 1) @ shares).toarray())
    for features, its_earlier in rest:
        evidence, leaning = plain_evidence(mixture, features.weights, features.vectors), None
        if is_heir is not None and its_earlier:
            is_held = ~its_earlier.is_added & (its_earlier.groups < len(is_heir) - 1)
            leaning = HOLD * is_heir[np.where(is_held, its_earlier.groups + 1, 0)]
        own = _shares(mixture, evidence, leaning)
        counts, centres = counts + own.T @ evidence.weights, centres + own.T @ evidence.points

    # To the mixture, a cluster's sums are one long document that belongs to it alone.
    summed, alone = Evidence(counts.tocsr(), centres, sampled.pull), np.eye(k, dtype=np.float32)
    projection = Projection(mixture.relevance, mixture.word_basis, mixture.joint_basis)
    mixture = mixture_of(projection, summed, Clustering(alone, alone, score=0, size_power=0))
    mixture, responsibilities, kept = without_empty(with_sizes(mixture, sampled, shares), sampled)
    return replace(found, responsibilities=responsibilities, mixture=mixture) if len(kept) == k else found


def _shares(mixture: Mixture, evidence: Evidence, leaning: Floats | None = None) -> Sparse:
    """(n, k) responsibilities, less their negligible tail."""
    blocks = [sparse.csr_array((0, len(mixture.bias)), dtype=np.float32)]
    for first in range(0, len(evidence.points), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        shares = shares_of(mixture, evidence, rows, 0 if leaning is None else leaning[rows])
        shares[shares < _NEGLIGIBLE_SHARE * shares.max(axis=1, keepdims=True)] = 0
        blocks.append(sparse.csr_array(shares / shares.sum(axis=1, keepdims=True), dtype=np.float32))
    return sparse.vstack(blocks, format="csr")
