import numpy as np
import pytest
from scipy.special import logsumexp

from models.warm_start import sweeps
from models.warm_start.assignment import linear_form
from models.warm_start.cpu.sweeps import _log
from models.warm_start.merging import merge_costs, merge_down
from models.warm_start.sweeps import Evidence, refine


def one_hot(labels):
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def naive_scores(evidence, responsibilities, size_power, document, left_out):
    """The formula at the top of the module, with the sums taken afresh."""
    weights, points = evidence.weights.toarray().astype(np.float64), evidence.points
    n, k = responsibilities.shape
    others = responsibilities.copy()
    if left_out:
        others[document] = 0
    counts = weights.T @ others + evidence.background[:, None] / k
    centres = points.T @ others
    return (
        sweeps.WORD_WEIGHT * weights[document] @ np.log(counts / counts.sum(axis=0))
        + evidence.pull * points[document] @ centres / np.linalg.norm(centres, axis=0)
        + size_power * np.log(others.sum(axis=0) / n + sweeps.PSEUDO_SIZE_SHARE / k)
    )


@pytest.mark.parametrize("size_power", [-1, 0, 1])
def test_the_sweep_scores_as_the_naive_formula_does(corpus, size_power):
    drawn = corpus([30, 20, 10])
    evidence, start = Evidence(drawn.weights, drawn.vectors, 10), one_hot(drawn.labels)
    expected = np.array([naive_scores(evidence, start, size_power, i, left_out=True) for i in range(60)])
    clustering = refine(evidence, start, size_power, 1)
    np.testing.assert_array_equal(clustering.responsibilities, start)
    assert clustering.score == pytest.approx(logsumexp(expected, axis=1).mean(), abs=0.01)
    np.testing.assert_allclose(clustering.affinities, start.T @ expected, rtol=1e-3)


def test_the_linear_form_is_the_formula_with_nothing_left_out(corpus):
    drawn = corpus([30, 20, 10])
    evidence = Evidence(drawn.weights, drawn.vectors, 2)
    clustering = refine(evidence, one_hot(drawn.labels), 1, 1)
    word_logits, point_logits, bias = linear_form(evidence, clustering)
    expected = np.array([naive_scores(evidence, clustering.responsibilities, 1, i, left_out=False) for i in range(60)])
    difference = drawn.weights @ word_logits + drawn.vectors @ point_logits + bias - expected
    assert np.ptp(difference, axis=1).max() < 1e-3


def test_the_fast_logarithm_is_within_its_bound():
    values = np.geomspace(1e-9, 1e7, 2000, dtype=np.float32)
    np.testing.assert_allclose([_log(value) for value in values], np.log(values), atol=1e-3)


def test_sweeps_raise_the_score(corpus):
    drawn = corpus([40] * 4)
    evidence = Evidence(drawn.weights, drawn.vectors, 3)
    start = one_hot(np.random.default_rng(0).integers(4, size=160))
    scores = [refine(evidence, start, 0, count).score for count in (1, 2, 8)]
    assert scores[0] < scores[1] < scores[2]


def test_the_last_member_of_a_cluster_stays(corpus):
    drawn = corpus([20])
    start = one_hot((np.arange(20) == 0).astype(int))
    assert refine(Evidence(drawn.weights, drawn.vectors, 0), start, 2, 3).sizes.min() >= 0.5


def test_the_halves_of_a_subject_merge_first(corpus):
    drawn = corpus([60, 30, 30])
    evidence = Evidence(drawn.weights, drawn.vectors, 3)
    halved = np.where((drawn.labels == 0) & (np.arange(120) % 2 == 0), 3, drawn.labels)
    clustering = refine(evidence, one_hot(halved), 0, 1)
    assert np.unravel_index(merge_costs(clustering).argmin(), (4, 4)) in [(0, 3), (3, 0)]
    assert sorted(merge_down(evidence, clustering, 3).sizes.round()) == [30, 30, 60]
