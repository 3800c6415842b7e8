"""t-SNE of embeddings, by their cosines.

The repulsion is summed over all pairs. For a few thousand points, one vectorised loop does that several times as fast
as the libraries' trees approximate it.
"""

import numpy as np
from scipy import sparse

from models.arrays import Floats, Integers, Sparse, unit_rows
from models.kernel import kernel

_PERPLEXITY = 30
# (steps, exaggeration of the attraction, momentum)
_PHASES = (80, 12.0, 0.5), (220, 1.0, 0.8)
_LANDMARKS = 3000
_ANCHORS = 3
_BLOCK = 200


def tsne(vectors: Floats, seed: int = 0) -> Floats:
    """(n, 2). The time grows with n²."""
    points = unit_rows(vectors.astype(np.float32))
    if len(points) < 3:
        return np.eye(len(points), 2, dtype=np.float32)
    affinities = _affinities(points)
    places = _first_places(points, np.random.default_rng(seed))
    gains, velocity = np.ones_like(places), np.zeros_like(places)
    for steps, exaggeration, momentum in _PHASES:
        # Belkina and others (2019): the step that just keeps the attraction stable.
        rate = len(points) / exaggeration
        for _ in range(steps):
            slope = gradient(places, affinities.indptr, affinities.indices, exaggeration * affinities.data)
            gains = np.maximum(np.where(slope * velocity < 0, gains + 0.2, 0.8 * gains), 0.01)
            velocity = momentum * velocity - rate * gains * slope
            places += velocity
    return places.T


def lay_out(vectors: Floats) -> Floats:
    """(n, 2): t-SNE of the first few thousand, and each of the rest among its nearest of those."""
    landmarks = unit_rows(vectors[:_LANDMARKS])
    places = tsne(landmarks)
    if len(vectors) == len(landmarks):
        return places
    anchors = places[np.vstack([_anchors(block, landmarks) for block in _blocks(vectors[_LANDMARKS:])])]
    # A mean of anchors in different islands would lie in the sea, so far ones count little.
    weights = 1 / (1 + np.square(anchors - anchors[:, :1]).sum(axis=2, keepdims=True) / 4)
    return np.vstack([places, (weights * anchors).sum(axis=1) / weights.sum(axis=1)])


@kernel
def gradient(places: Floats, starts: Integers, neighbours: Integers, affinities: Floats) -> Floats:
    """A quarter of the gradient of KL(P ‖ Q) at `places`, (2, n), with P in compressed rows."""
    xs, ys, one = places[0], places[1], np.float32(1)
    pull, push, total = np.zeros_like(places), np.zeros_like(places), np.float64(0)
    for i in range(len(xs)):
        x, y = xs[i], ys[i]
        near, along_x, along_y = np.float32(0), np.float32(0), np.float32(0)
        for j in range(len(xs)):
            dx, dy = x - xs[j], y - ys[j]
            closeness = one / (one + dx * dx + dy * dy)
            near += closeness
            along_x += closeness * closeness * dx
            along_y += closeness * closeness * dy
        total += near - 1
        push[0, i], push[1, i] = along_x, along_y
        along_x, along_y = np.float32(0), np.float32(0)
        for entry in range(starts[i], starts[i + 1]):
            dx, dy = x - xs[neighbours[entry]], y - ys[neighbours[entry]]
            force = affinities[entry] / (one + dx * dx + dy * dy)
            along_x += force * dx
            along_y += force * dy
        pull[0, i], pull[1, i] = along_x, along_y
    return pull - push / np.float32(max(total, 1e-9))


def _affinities(points: Floats) -> Sparse:
    """P: a Gaussian over each point's neighbours, as wide as the perplexity asks, made symmetric."""
    count = min(3 * _PERPLEXITY, len(points) - 1)
    neighbours, cosines = _nearest(points, count)
    gaps = (cosines[:, :1] - cosines).astype(np.float64)
    wanted, log_sharpness = np.log(max(count / 3, 1.5)), np.zeros((len(points), 1))
    for step in 0.5 ** np.arange(-3, 12):
        shares = np.exp(-np.exp(log_sharpness) * gaps)
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        entropy = np.log(totals) + np.exp(log_sharpness) * (shares * gaps).sum(axis=1, keepdims=True)
        log_sharpness += np.where(entropy > wanted, step, -step)
    rows = shares.ravel(), neighbours.ravel(), count * np.arange(len(points) + 1)
    conditional = sparse.csr_array(rows, shape=(len(points), len(points)))
    return ((conditional + conditional.T) / (2 * len(points))).astype(np.float32)


def _nearest(points: Floats, count: int) -> tuple[Integers, Floats]:
    """For each point, other points and their cosines, the nearest first."""
    cosines = points @ points.T
    np.fill_diagonal(cosines, -np.inf)
    rows = np.vstack([np.argpartition(block, -count, axis=1)[:, -count:].copy() for block in _blocks(cosines)])
    rows = np.take_along_axis(rows, np.argsort(-np.take_along_axis(cosines, rows, axis=1), axis=1), axis=1)
    return rows, np.take_along_axis(cosines, rows, axis=1)


def _anchors(vectors: Floats, landmarks: Floats) -> Integers:
    """The nearest landmarks, the nearest first. For so few, this is several times as fast as a partition."""
    products, found = vectors @ landmarks.T, []
    for _ in range(_ANCHORS):
        found.append(products.argmax(axis=1))
        products[np.arange(len(vectors)), found[-1]] = -np.inf
    return np.column_stack(found)


def _blocks(rows: Floats) -> list[Floats]:
    return np.split(rows, range(_BLOCK, len(rows), _BLOCK))


def _first_places(points: Floats, random: np.random.Generator) -> Floats:
    """(2, n): the principal plane, so that the map keeps its look when a few documents change."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    plane *= np.where((plane**3).sum(axis=0) < 0, -1, 1) / max(plane.std(), 1e-6)
    return np.ascontiguousarray(1e-4 * (plane + random.normal(0, 0.01, plane.shape)).T, np.float32)
