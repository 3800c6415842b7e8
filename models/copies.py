"""A message sent 600 times deserves a cluster, but should not drown the rest. Of n copies, training sees n^0.7."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Integers, Mask, Sparse
from models.sampling import turns

_DAMPING = 0.7
# A few texts with the same words may well be different sentences.
_HARMLESS_NEAR_COPIES = 10


def thin_out_copies(texts: Sequence[str], vectors: Floats | None) -> tuple[Integers, Integers]:
    """The rows to keep and, for each row of the corpus, which of those stands for it."""
    keys = texts if vectors is None else zip(texts, map(np.ndarray.tobytes, vectors), strict=True)
    number_of: dict[object, int] = {}
    distinct_of = np.array([number_of.setdefault(key, len(number_of)) for key in keys])
    _, first_rows, copies = np.unique(distinct_of, return_index=True, return_counts=True)
    kept = (copies**_DAMPING).astype(int)
    return np.repeat(first_rows, kept), (np.cumsum(kept) - kept)[distinct_of]


def thin_out_near_copies(
    matrix: Sparse | Floats, among: Mask, copies: Integers, random: np.random.Generator
) -> tuple[Integers, int]:
    """The same for texts with equal rows in `matrix`, such as alerts that differ in a number.

    `copies` is how many documents each row stands for. Returns the rows to keep, and how many of them are distinct.
    """
    rows = random.permutation(np.flatnonzero(among))
    fingerprints = (matrix * random.random(matrix.shape[1])).sum(axis=1)[rows]
    _, group_of, sizes = np.unique(fingerprints, return_inverse=True, return_counts=True)
    return np.sort(rows[is_within_damping(group_of, copies[rows])]), len(sizes)


def is_within_damping(group_of: Integers, copies: Integers | None = None) -> Mask:
    """The first of each group of near copies, as many as training is to see. Groups are numbered from 0."""
    allowed = np.maximum(np.bincount(group_of, copies) ** _DAMPING, _HARMLESS_NEAR_COPIES)
    is_within: Mask = turns(group_of) < allowed[group_of]
    return is_within
