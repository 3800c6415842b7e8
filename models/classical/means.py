"""Hard and fuzzy k-means on dense points."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from models.arrays import Floats, membership

_SAME_POINT = 1e-6


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """(n, k), and never quite zero."""
    distances: Floats = points @ (-2 * centres.T)
    distances += np.square(points).sum(axis=1, keepdims=True)
    distances += np.square(centres).sum(axis=1)
    return np.maximum(distances, _SAME_POINT, out=distances)


def log_memberships(distances: Floats, fuzziness: float) -> Floats:
    """Bezdek's u ∝ d^(−2 / (m − 1)) from the squared distances, before each row is scaled to sum 1."""
    logs: Floats = np.log(distances) / (1 - fuzziness)
    return logs


def hard_steps(points: Floats, centres: Floats) -> Iterator[float]:
    """Lloyd's method. Gives the mean squared distance to the nearest centre, then moves `centres` in place."""
    while True:
        distances = squared_distances(points, centres)
        yield float(distances.min(axis=1).mean(dtype=np.float64))
        members = membership(distances.argmin(axis=1), len(centres))
        _move(centres, members @ points, members.sum(axis=1))


def fuzzy_steps(points: Floats, centres: Floats, fuzziness: float) -> Iterator[float]:
    """Fuzzy c-means. Gives the mean of Σ_c u^m d², then moves `centres` in place."""
    while True:
        distances = squared_distances(points, centres)
        pulls = softmax(log_memberships(distances, fuzziness), axis=1) ** fuzziness
        yield float(np.einsum("nk,nk->n", pulls, distances).mean(dtype=np.float64))
        _move(centres, pulls.T @ points, pulls.sum(axis=0))


def _move(centres: Floats, sums: Floats, masses: Floats) -> None:
    """A centre that nothing pulls stays where it is."""
    np.divide(sums, masses[:, None], out=centres, where=masses[:, None] > 0)
