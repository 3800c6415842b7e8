"""The claims of Roy Chaudhuri and Murty, "On the Relation Between K-means and PLSA"."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import kl_div

from models.arrays import membership
from models.classical.divergence import kl_error, multiplicative_steps, plsa_steps
from models.classical.factors import reconstruction_errors
from models.classical.means import hard_steps


def test_the_objective_of_k_means_is_nmfs_under_orthogonal_indicators(counts, random):
    points = counts.toarray()
    centres = points[random.permutation(30)[:4]]
    *_, k_means = islice(hard_steps(points, centres), 30)
    members = membership(np.square(points[:, None] - centres).sum(axis=2).argmin(axis=1)).toarray().T
    indicators = members / np.sqrt(members.sum(axis=0))
    np.testing.assert_allclose(indicators.T @ indicators, np.eye(4), atol=1e-6)

    total, topics = np.square(points).sum(), points.T @ indicators
    assert reconstruction_errors(counts, indicators, topics)["squared_error"] * total == pytest.approx(
        30 * k_means, 1e-4
    )
    assert total - np.trace(indicators.T @ points @ points.T @ indicators) == pytest.approx(30 * k_means, 1e-4)


def test_plsas_likelihood_is_a_constant_less_nmfs_divergence(counts, factors):
    dense, (parts, topics) = counts.toarray(), factors
    shares = dense[dense > 0] / dense.sum()
    for divergence in islice(plsa_steps(counts, parts, topics), 5):
        joint = parts @ topics.T / dense.sum()
        assert joint.sum() == pytest.approx(1, 1e-5)
        assert shares @ np.log(joint[dense > 0]) == pytest.approx(shares @ np.log(shares) - divergence, 1e-5)


@pytest.mark.parametrize(("one", "other"), [(plsa_steps, multiplicative_steps), (multiplicative_steps, plsa_steps)])
def test_plsa_and_kl_nmf_share_their_fixed_points(counts, factors, one, other):
    parts, topics = factors

    def change_by_a_step():
        stepped = parts * topics.sum(axis=0), topics / topics.sum(axis=0)
        list(islice(other(counts, *stepped), 2))
        return np.abs(stepped[0] @ stepped[1].T - parts @ topics.T).max()

    at_first = change_by_a_step()
    *_, settled = islice(one(counts, parts, topics), 1500)
    assert change_by_a_step() < at_first / 500
    assert kl_error(counts, parts, topics) == pytest.approx(settled)


def draw_pairs(random, spread):
    """The divergences and squared distances of pairs of vectors, and the least and greatest entry of each pair."""
    pairs = random.uniform(1, spread, (2, 2000, 8)) * 10 ** random.uniform(-3, 3, (2000, 1))
    return kl_div(*pairs).sum(axis=1), np.square(pairs[0] - pairs[1]).sum(axis=1), pairs.min((0, 2)), pairs.max((0, 2))


@pytest.mark.parametrize("spread", [1.01, 2, 1000])
def test_the_divergence_lies_between_halved_squared_distances(random, spread):
    divergence, squared, least, greatest = draw_pairs(random, spread)
    assert (squared / (2 * greatest) <= divergence).all()
    assert (divergence <= squared / (2 * least)).all()


def test_the_printed_lower_bound_fails_wherever_entries_are_within_a_factor_of_two(random):
    divergence, squared, least, greatest = draw_pairs(random, spread=2)
    assert (squared / greatest > divergence).all()
    assert (divergence <= squared / least).all()
