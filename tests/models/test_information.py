"""The information distance is a metric on groupings (Roy Chaudhuri and Murty's Eq. 20)."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from models.information import information_distance

# Every way to group five items, each once: a group's number is at most one above those before it.
GROUPINGS = [
    groups
    for groups in product(range(5), repeat=5)
    if all(group <= max(groups[:place], default=-1) + 1 for place, group in enumerate(groups))
]


def table_of(first, second):
    table = np.zeros((max(first) + 1, max(second) + 1), int)
    np.add.at(table, (first, second), 1)
    return table


def test_it_is_a_metric_on_all_groupings_of_five_items():
    distances = np.array([[information_distance(table_of(one, other)) for other in GROUPINGS] for one in GROUPINGS])
    assert distances.shape == (52, 52)
    assert ((distances < 1e-12) == np.eye(52)).all()
    np.testing.assert_allclose(distances, distances.T, atol=1e-12)
    assert (distances[:, None, :] <= distances[:, :, None] + distances[None, :, :] + 1e-12).all()


@pytest.mark.parametrize("seed", range(5))
def test_it_is_one_less_mutual_information_over_joint_entropy(seed):
    first, second = np.random.default_rng(seed).integers(0, 6, (2, 40))
    table = table_of(first, second)
    assert information_distance(table) == pytest.approx(1 - mutual_info_score(first, second) / entropy(table.ravel()))


def test_renumbered_groups_are_at_zero_and_independent_ones_at_one():
    assert information_distance(table_of([0, 0, 1, 2], [2, 2, 0, 1])) == pytest.approx(0)
    assert information_distance(table_of([0, 0, 1, 1], [0, 1, 0, 1])) == pytest.approx(1)
    assert information_distance(np.zeros((2, 2))) == 0
