"""Where NVTC's latent space begins: an axis for each cluster, and the rest for what varies within clusters."""

import numpy as np

from models.arrays import Floats, unit_rows

_SAMPLED_DOCUMENTS = 5000
_ROTATION_STEPS = 30


def first_means(k: int, dimensions: int, random: np.random.Generator) -> Floats:
    """(k, dimensions). Where there are enough axes, the first k dimensions begin as the clusters' topics."""
    if k <= dimensions:
        return 4 * np.eye(k, dimensions, dtype=np.float32)
    return 5 * unit_rows(random.standard_normal((k, dimensions), np.float32))


def offset_basis(start: Floats, points: Floats, dimensions: int, random: np.random.Generator) -> Floats:
    """(k + e, dimensions): takes cluster probabilities (n, k) and points (n, e) to offsets from the clusters' means.

    Without it a short training learns the clusters but little within them, and neighbours would be arbitrary.
    """
    k = start.shape[1]
    centres = (start.T @ points) / np.maximum(start.sum(axis=0), 1e-6)[:, None]
    rows = random.permutation(len(points))[:_SAMPLED_DOCUMENTS]
    residuals = (points[rows] - start[rows] @ centres).astype(np.float64)
    strongest = np.linalg.eigh(residuals.T @ residuals)[1][:, ::-1][:, :dimensions]
    free = dimensions - k if k < dimensions else dimensions
    basis = np.zeros((points.shape[1], dimensions))
    basis[:, : strongest.shape[1]] = strongest
    basis[:, :free] = basis[:, :free] @ _topical_rotation(residuals @ basis[:, :free])
    # The strongest directions go to the axes that no cluster has.
    basis = np.roll(basis, dimensions - free, axis=1)
    return np.vstack([-centres @ basis, basis], dtype=np.float32)


def _topical_rotation(scores: Floats) -> Floats:
    """The rotation that maximises each column's third moment, so that few documents score high on it, as on a topic."""
    rotation = np.diag(np.where((scores**3).sum(axis=0) < 0, -1.0, 1.0))
    for _ in range(_ROTATION_STEPS):
        left, _, right = np.linalg.svd(scores.T @ np.maximum(scores @ rotation, 0) ** 2)
        rotation = left @ right
    return rotation
