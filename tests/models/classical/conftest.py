import numpy as np
import pytest
from scipy import sparse


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def counts(random):
    """Thirty documents of different lengths over 24 terms, with no empty row or column."""
    dense = random.poisson(random.gamma(0.5, 1, (30, 3)) @ random.gamma(0.4, 1, (3, 24))) + np.eye(30, 24)
    dense[24:, 0] += 1
    return sparse.csr_array(dense.astype(np.float32))


@pytest.fixture
def factors(counts, random):
    """Positive W with the rows' sums, and H with columns of sum 1."""
    parts = random.dirichlet(np.ones(4), 30) * counts.sum(axis=1)[:, None]
    return parts.astype(np.float32), random.dirichlet(np.ones(24), 4).T.astype(np.float32, order="C")
