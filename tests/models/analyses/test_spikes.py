import numpy as np
import pytest

from models.analyses.spikes import spikes

SHARES = np.arange(1, 21) / 210


@pytest.mark.parametrize("documents", [50, 1000, 50_000])
def test_steady_shares_raise_hardly_any_alarm_whatever_the_volume(documents):
    random = np.random.default_rng(0)
    draws = [(random.multinomial(documents, SHARES), random.multinomial(8000, SHARES)) for _ in range(200)]
    assert sum(len(spikes(*draw)[0]) for draw in draws) <= 3


def test_a_surge_and_a_cluster_out_of_nothing_are_spikes():
    found, expected = spikes(np.array([100, 300, 100, 12]), np.array([800, 800, 800, 0]))
    assert (found.tolist(), expected[1], expected[3]) == ([1, 3], 106, 0)
    assert not len(spikes(np.array([100, 3]), np.zeros(2, int))[0])
