"""A rough first partition for the sweeps to improve."""

import numpy as np

from models.arrays import Floats, Integers, membership, unit_rows
from models.warm_start.backend import CPU, Backend

_ITERATIONS = 8
_CANDIDATES = 2000
_SAME_POINT = 1e-6


def spherical_k_means(points: Floats, k: int, rng: np.random.Generator, backend: Backend = CPU) -> Integers:
    """Labels (n,) from 0 up for points (n, d) of unit length, with fewer than k clusters if so few points differ.

    scikit-learn's k-means resets the process's thread pools as it runs, so searches could not run it side by side.
    """
    centres = _spread_centres(points[rng.permutation(len(points))[: max(_CANDIDATES, 4 * k)]], k, rng)
    return improved_labels(points, centres, _ITERATIONS, backend)


def improved_labels(points: Floats, centres: Floats, iterations: int, backend: Backend = CPU) -> Integers:
    """Lloyd's steps from the centres (k, d). One that is nearest to no point is dropped."""
    resident = backend.put(points)
    for _ in range(iterations):
        nearest = backend.get((resident @ backend.put(centres).T).argmax(1))
        labels: Integers = np.unique(nearest, return_inverse=True)[1]
        centres = centres_of(resident, labels, backend)
    return labels


def best_centres(points: Floats, k: int, starts: int, rng: np.random.Generator) -> Floats:
    """(k, d), of the start of k-means that ends nearest to the points."""
    outcomes = (centres_of(points, spherical_k_means(points, k, rng)) for _ in range(starts))
    return max(outcomes, key=lambda centres: float((points @ centres.T).max(axis=1).sum()))


def centres_of(points: Floats, labels: Integers, backend: Backend = CPU) -> Floats:
    """(k, d) mean direction of each cluster, from points that the backend holds."""
    return unit_rows(backend.get(backend.put(membership(labels)) @ points))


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
