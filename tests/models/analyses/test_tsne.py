import numpy as np
import pytest
from scipy import sparse
from sklearn.manifold import trustworthiness

from models.analyses import tsne


def blobs(count, seed=0):
    random = np.random.default_rng(seed)
    groups = np.arange(count) % 6
    return (np.eye(6, 20)[groups] + random.normal(0, 0.1, (count, 20))).astype(np.float32), groups


def test_the_gradient_is_that_of_the_divergence():
    random = np.random.default_rng(0)
    joint = random.random((9, 9)) * (1 - np.eye(9))
    joint = (joint + joint.T) / (2 * joint.sum())
    places, rows = random.normal(size=(2, 9)), sparse.csr_array(joint.astype(np.float32))

    def divergence(at):
        closeness = (1 - np.eye(9)) / (1 + np.square(at[:, :, None] - at[:, None]).sum(axis=0))
        return -(joint * np.log(closeness / closeness.sum() + np.eye(9))).sum()

    nudges = 1e-5 * np.eye(18).reshape(18, 2, 9)
    numeric = [(divergence(places + nudge) - divergence(places - nudge)) / 2e-5 for nudge in nudges]
    slope = tsne.gradient(places.astype(np.float32), rows.indptr, rows.indices, rows.data)
    np.testing.assert_allclose(4 * slope.ravel(), numeric, atol=1e-5)


def test_neighbours_stay_neighbours():
    vectors, _ = blobs(400)
    assert trustworthiness(vectors, tsne.tsne(vectors), metric="cosine") > 0.97


def test_points_beyond_the_landmarks_land_in_their_own_group(monkeypatch):
    monkeypatch.setattr(tsne, "_LANDMARKS", 300)
    vectors, groups = blobs(900)
    places = tsne.lay_out(vectors)
    centres = np.array([places[:300][groups[:300] == group].mean(axis=0) for group in range(6)])
    assert (np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1) == groups).all()


@pytest.mark.parametrize("count", [0, 1, 2, 3, 5, 40])
@pytest.mark.parametrize("width", [1, 7])
def test_few_points_and_equal_ones_get_finite_places(count, width):
    for vectors in np.ones((count, width)), np.random.default_rng(0).normal(size=(count, width)):
        places = tsne.lay_out(vectors)
        assert places.shape == (count, 2)
        assert np.abs(places).max(initial=0) < 1000
