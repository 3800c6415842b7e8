import numpy as np
import pytest
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from models.neural import gaussians

CLUSTERS = np.repeat([0, 1, 2], [100, 200, 300])
_NOISE = np.random.default_rng(0).standard_normal((600, 3)) @ [[1, 0.5, 0], [0, 1, 0], [0, 0.3, 0.5]]
POINTS = 3 * np.eye(3)[CLUSTERS] + _NOISE


def test_em_reaches_scikit_learns_mixture(monkeypatch):
    monkeypatch.setattr(gaussians, "_RIDGE", 0)
    expected = GaussianMixture(3, covariance_type="tied", means_init=3 * np.eye(3), tol=1e-9, random_state=0).fit(
        POINTS
    )
    mixture, likelihood = gaussians.improve(POINTS, np.eye(3)[CLUSTERS], steps=100)
    np.testing.assert_allclose(softmax(mixture.logits(POINTS), axis=1), expected.predict_proba(POINTS), atol=1e-3)
    assert likelihood - 1.5 * np.log(2 * np.pi) == pytest.approx(expected.score(POINTS), abs=1e-4)


def test_the_metric_is_folded_into_the_mixture():
    scales = np.array([0.01, 1, 100])
    mixture = gaussians.fit_mixture(POINTS * scales, np.diag(1 / scales), 3, np.random.default_rng(0))
    found = mixture.logits(POINTS * scales).argmax(axis=1)
    np.testing.assert_allclose(sorted(np.bincount(found)), [100, 200, 300], atol=15)
