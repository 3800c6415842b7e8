"""The dense space of the documents: their LSA, joined with their sentence vectors where they have some."""

from typing import Any

import numpy as np

from models.arrays import Floats, Sparse, unit_rows
from models.warm_start.backend import CPU, Backend

# Beside a sentence vector, the LSA keeps the one keyword that decides a short text's subject from being averaged away.
_LSA_WEIGHT = 0.43
_LSA_RANK = 64
_JOINT_RANK = 128
_POWER_ITERATIONS = 1
_OVERSAMPLING = 8


def fit_bases(
    weights: Sparse, vectors: Floats | None, rng: np.random.Generator, backend: Backend = CPU
) -> tuple[Floats, Floats]:
    """The word basis (V, r) and the joint basis (e + r, d) for `project`."""
    word_basis = principal_directions(weights, _LSA_RANK, rng, backend)
    if vectors is None:
        return word_basis, np.eye(word_basis.shape[1], dtype=np.float32)
    joined = _join(vectors, unit_rows(weights @ word_basis))
    return word_basis, principal_directions(joined, _JOINT_RANK, rng, backend)


def project(weights: Sparse, vectors: Floats | None, word_basis: Floats, joint_basis: Floats) -> Floats:
    """Weights (n, V) and vectors (n, e) as points (n, d) of unit length."""
    lsa = unit_rows(weights @ word_basis)
    return lsa if vectors is None else unit_rows(times(_join(vectors, lsa), joint_basis))


def principal_directions(rows: Sparse | Floats, rank: int, rng: np.random.Generator, backend: Backend = CPU) -> Floats:
    """The leading right singular vectors (m, at most rank) of rows (n, m), by subspace iteration.

    scikit-learn's `randomized_svd` factorises the tall matrices themselves, which takes several times as long.
    """
    start = rng.standard_normal((rows.shape[0], rank + _OVERSAMPLING), dtype=np.float32)
    matrix, transposed = backend.put(rows), backend.put(rows.T)
    basis = _orthonormal(transposed @ backend.put(start), backend)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(transposed @ _orthonormal(matrix @ basis, backend), backend)
    directions = backend.get(basis)
    # A corpus with no words still gets a direction, so that no array downstream has zero width.
    return directions[:, :rank].copy() if directions.size else np.zeros((rows.shape[1], 1), np.float32)


def times(rows: Floats, matrix: Floats) -> Floats:
    """rows @ matrix, one row at a time: BLAS rounds a row differently in batches of different sizes."""
    product: Floats = (rows[:, None, :] @ matrix)[:, 0, :]
    return product


def _join(vectors: Floats, lsa: Floats) -> Floats:
    return np.hstack([vectors, _LSA_WEIGHT * lsa], dtype=np.float32)


def _orthonormal(columns: Any, backend: Backend) -> Any:
    """The left singular vectors, strongest first, less those too weak for float32 to resolve."""
    energies, rotation = np.linalg.eigh(backend.get(columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(energies > 1e-6 * energies.max(initial=0))[::-1]
    return columns @ backend.put((rotation[:, kept] / np.sqrt(energies[kept])).astype(np.float32))
