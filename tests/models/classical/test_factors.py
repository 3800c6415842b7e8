"""The factorisations' fast formulas against naive ones."""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.special import kl_div

from models.classical import squares
from models.classical.descent import DescentParams, descend
from models.classical.divergence import multiplicative_steps, plsa_steps
from models.classical.factors import reconstruction_errors
from models.classical.means import fuzzy_steps, hard_steps
from models.classical.squares import least_squares_parts, squared_steps


def assert_falls(steps):
    objectives = np.array(list(islice(steps, 20)))
    assert (np.diff(objectives) <= 1e-5 * objectives[0]).all()
    assert objectives[-1] < 0.95 * objectives[0]


def test_reconstruction_errors_are_those_of_the_dense_product(counts, factors):
    parts, topics = 1.3 * factors[0], factors[1]
    dense, product = counts.toarray(), parts @ topics.T
    assert reconstruction_errors(counts, parts, topics) == pytest.approx(
        {
            "squared_error": np.square(dense - product).sum() / np.square(dense).sum(),
            "kl_error": kl_div(dense, product).sum() / dense.sum(),
        },
        1e-4,
    )


def test_a_model_that_misses_every_word_has_finite_errors(counts, factors):
    errors = reconstruction_errors(counts, 0 * factors[0], factors[1])
    assert errors["squared_error"] == 1
    assert 15 < errors["kl_error"] < 30


@pytest.mark.parametrize("steps", [plsa_steps, multiplicative_steps, squared_steps])
def test_each_factorisations_objective_falls(counts, factors, steps):
    assert_falls(steps(counts, *factors))


def test_the_objectives_of_k_means_fall(counts):
    points = counts.toarray()
    assert_falls(hard_steps(points, points[:4].copy()))
    assert_falls(fuzzy_steps(points, points[:4].copy(), 1.5))


def test_a_step_of_plsa_is_the_textbooks_em(counts, factors):
    parts, topics = factors
    joint = parts[:, None, :] * topics
    expected = counts.toarray()[:, :, None] * joint / joint.sum(axis=2, keepdims=True)
    list(islice(plsa_steps(counts, parts, topics), 2))
    np.testing.assert_allclose(parts, expected.sum(axis=1), rtol=1e-4)
    np.testing.assert_allclose(topics, expected.sum(axis=0) / expected.sum(axis=(0, 1)), rtol=1e-4)


def test_a_step_of_fuzzy_k_means_is_bezdeks(counts):
    points = counts.toarray().astype(np.float64)
    centres = points[:4] + 0.5
    distances = np.linalg.norm(points[:, None] - centres, axis=2)
    pulls = (1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (1.5 - 1))).sum(axis=2)) ** 1.5
    objective, _ = islice(fuzzy_steps(points, centres, 1.5), 2)
    assert objective == pytest.approx((pulls * distances**2).sum() / 30)
    np.testing.assert_allclose(centres, pulls.T @ points / pulls.sum(axis=0)[:, None])


@pytest.mark.parametrize("k", [3, 40])
def test_least_squares_parts_are_scipys(counts, random, k):
    rows = counts[:, random.integers(0, 24, 400)]
    topics = random.gamma(0.1, 1, (400, k))
    expected = [nnls(topics, row)[0] for row in rows.toarray()]
    np.testing.assert_allclose(least_squares_parts(rows, topics, topics.T @ topics), expected, atol=1e-3)


@pytest.mark.parametrize(("params", "last"), [({"tolerance": 0.1}, 3), ({"iterations": 2}, 2), ({"tolerance": 0}, 4)])
def test_descent_stops_at_the_tolerance_or_the_limit(params, last):
    objectives = [8, 4, 2, 1.9, 1.9, 1]
    history = descend(iter(objectives), "loss", DescentParams(**params), lambda *_: None)
    assert history == [{"epoch": epoch, "loss": objectives[epoch]} for epoch in range(last + 1)]


def test_skipping_zeros_and_grouping_rows_is_plain_coordinate_descent(random, monkeypatch):
    monkeypatch.setattr(squares, "_GROUP_ROWS", 1)
    topics, rows = random.gamma(0.1, 1, (200, 70)), random.random((3, 200)) < 0.05
    overlaps, products = topics.T @ topics, rows @ topics
    parts = random.random((3, 70)) * (random.random((3, 70)) < 0.2)
    expected = parts.copy()
    for topic in range(70):
        step = (products[:, topic] - expected @ overlaps[topic]) / overlaps[topic, topic]
        expected[:, topic] = np.maximum(expected[:, topic] + step, 0)
    squares._improve(parts, overlaps, products)
    np.testing.assert_allclose(parts, expected, atol=1e-12)
