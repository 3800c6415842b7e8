import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import digamma

from models.classical.folding import fold_in, proportions, variational_bounds
from models.classical.lengths import whole_counts


@pytest.mark.parametrize("prior", [0, 0.3])
def test_folding_in_is_em_on_each_document(counts, factors, prior):
    topics, parts = factors[1], np.ones((30, 4))
    for _ in range(25):
        joint = (parts + prior)[:, None, :] * topics
        parts = (counts.toarray()[:, :, None] * joint / joint.sum(axis=2, keepdims=True)).sum(axis=1)
    np.testing.assert_allclose(fold_in(counts, topics, prior), parts + prior, atol=1e-3)


def test_a_batch_changes_no_bit_of_a_document(random):
    rows = sparse.csr_array((random.random((60, 500)) < random.random((60, 1)) ** 3).astype(np.float32))
    topics = random.dirichlet(np.ones(500), 7).T.astype(np.float32)
    assert np.array_equal(np.vstack([fold_in(rows[[row]], topics) for row in range(60)]), fold_in(rows, topics))


def test_a_document_with_no_terms_has_equal_shares_and_is_an_outlier(factors):
    prediction = proportions(fold_in(sparse.csr_array(np.diag([0, *[1] * 23]).astype(np.float32)), factors[1]))
    assert list(np.flatnonzero(prediction.outliers)) == [0]
    assert list(prediction.embeddings[0]) == [0.25] * 4


def test_the_bound_is_the_best_of_its_family_and_below_the_likelihood(counts, random):
    """With two topics θ is one number, so a grid gives both the likelihood and each q(θ)'s bound."""
    topics, alpha, dense = random.dirichlet(np.ones(24), 2).T, 1.5, counts.toarray()
    theta = stats.beta.ppf((np.arange(2000) + 0.5) / 2000, alpha, alpha)
    likelihoods = np.log(np.exp(dense @ np.log(topics @ [theta, 1 - theta])).mean(axis=1))
    bounds = variational_bounds(counts, topics, alpha)
    assert (bounds <= likelihoods).all()
    for row, bound in zip(dense[:3], bounds, strict=False):
        first = np.linspace(0, row.sum(), 300)
        gamma = alpha + np.array([first, row.sum() - first])
        log_theta = digamma(gamma) - digamma(gamma.sum(axis=0))
        log_prior = (alpha - 1) * log_theta.sum(axis=0) + stats.beta.logpdf(0.5, alpha, alpha) + (alpha - 1) * np.log(4)
        family = row @ np.log(topics @ np.exp(log_theta)) + log_prior + stats.beta.entropy(*gamma)
        assert bound == pytest.approx(family.max(), abs=3e-3)


def test_only_a_huge_document_is_shortened_and_it_keeps_its_proportions(counts):
    thinned = whole_counts(sparse.vstack([counts[:5], 1e4 * counts[[5]], counts[5:]], format="csr")).toarray()
    dense = counts.toarray()
    assert np.array_equal(np.delete(thinned, 5, axis=0), dense)
    assert thinned[5].sum() == 2 * dense.sum(axis=1).max()
    assert np.abs(thinned[5] - dense[5] * thinned[5].sum() / dense[5].sum()).max() <= 1
