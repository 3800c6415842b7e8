from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from models.classical.gibbs import Sampler

ALPHA, BETA = 0.8, 0.4


def naive_log_joint(dense, clusters):
    """Seats the documents one by one, and their words one by one."""
    sizes, uses, total = Counter(), np.zeros((max(clusters) + 1, dense.shape[1])), 0
    for row, cluster in enumerate(clusters):
        total += np.log((sizes[cluster] or ALPHA) / (row + ALPHA))
        sizes[cluster] += 1
        for word in np.repeat(np.arange(dense.shape[1]), dense[row]):
            total += np.log((uses[cluster, word] + BETA) / (uses[cluster] + BETA).sum())
            uses[cluster, word] += 1
    return total


def renumbered(clusters):
    numbers = {}
    return tuple(numbers.setdefault(cluster, len(numbers)) for cluster in clusters)


def test_the_tallies_stay_true_to_the_clusters(counts, random):
    whole = counts.astype(np.int32)
    sampler = Sampler(whole, random.integers(0, 5, 30), 1000, ALPHA, BETA)
    first = sampler.log_joint()
    for _ in range(5):
        sampler.sweep(random, may_close=True)
        assert sampler.log_joint() == pytest.approx(naive_log_joint(whole.toarray(), sampler.clusters))
    assert sampler.log_joint() > first


def test_the_sampler_visits_each_clustering_as_often_as_the_posterior_says():
    dense, random = np.array([[2, 1, 0], [1, 0, 0], [0, 1, 3], [0, 1, 1]], np.int32), np.random.default_rng(0)
    sampler, visits = Sampler(sparse.csr_array(dense), np.zeros(4, int), 1000, ALPHA, BETA), Counter()
    for _ in range(10_000):
        sampler.sweep(random, may_close=True)
        visits[renumbered(sampler.clusters.tolist())] += 1 / 10_000
    every = sorted(set(map(renumbered, product(range(4), repeat=4))))
    posterior = softmax([naive_log_joint(dense, clusters) for clusters in every])
    np.testing.assert_allclose([visits[clusters] for clusters in every], posterior, atol=0.015)


@pytest.mark.parametrize("alpha", [1e-9, 1e9])
def test_a_held_number_of_clusters_neither_grows_nor_shrinks(counts, random, alpha):
    sampler = Sampler(counts.astype(np.int32), np.arange(30) % 6, 6, alpha, BETA)
    for _ in range(10):
        sampler.sweep(random, may_close=False)
        assert sampler.clusters.max() == 5
        assert np.bincount(sampler.clusters, minlength=6).min() >= 2
