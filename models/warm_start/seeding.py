"""A rough first partition for the sweeps to improve."""

import numpy as np

from models.arrays import Floats, Integers, membership, unit_rows

_ITERATIONS = 8
_CANDIDATES = 2000
_SAME_POINT = 1e-6


def spherical_k_means(points: Floats, k: int, rng: np.random.Generator) -> Integers:
    """Labels (n,) from 0 up for points (n, d) of unit length, with fewer than k clusters if so few points differ.

    scikit-learn's k-means resets the process's thread pools as it runs, so searches could not run it side by side.
    """
    centres = _spread_centres(points[rng.permutation(len(points))[: max(_CANDIDATES, 4 * k)]], k, rng)
    for _ in range(_ITERATIONS):
        labels: Integers = np.unique((points @ centres.T).argmax(axis=1), return_inverse=True)[1]
        centres = centres_of(points, labels)
    return labels


def centres_of(points: Floats, labels: Integers) -> Floats:
    """(k, d) mean direction of each cluster."""
    return unit_rows(membership(labels) @ points)


def _spread_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few points drawn far from the centres so far."""
    halves = np.square(points).sum(axis=1) / 2

    def distances_from(rows: Integers) -> Floats:
        distances = halves[rows, None] + halves - points[rows] @ points.T
        return np.where(distances > _SAME_POINT, distances, 0)

    chosen = [0]
    gaps = distances_from(np.array(chosen))[0]
    while len(chosen) < k and gaps.any():
        cumulative = np.cumsum(gaps, dtype=np.float64)
        drawn = np.searchsorted(cumulative, rng.random(2 + int(np.log(k))) * cumulative[-1], side="right")
        outcomes = np.minimum(gaps, distances_from(drawn))
        best = outcomes.sum(axis=1).argmin()
        chosen.append(drawn[best])
        gaps = outcomes[best]
    return points[chosen]
