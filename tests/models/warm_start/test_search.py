from dataclasses import fields

import numpy as np
import pytest
from numba.core.event import install_recorder
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from models.arrays import unit_rows
from models.warm_start import search
from models.warm_start.search import compile_kernels, warm_start


def fit(weights, vectors, k, seed=0, **options):
    """Runs the warm start, and checks what holds of every result."""
    shares = []
    found = warm_start(weights, vectors, k, seed, shares.append, **options)
    responsibilities = found.responsibilities
    assert responsibilities.dtype == np.float32
    assert set(responsibilities.argmax(axis=1)) == set(range(responsibilities.shape[1]))
    np.testing.assert_allclose(
        responsibilities, softmax(found.mixture.score_and_embed(weights, vectors)[0], axis=1), atol=1e-6
    )
    assert bool(found.k_scores) == (k is None)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    return found


def agreement(found, labels):
    return adjusted_rand_score(labels, found.responsibilities.argmax(axis=1))


@pytest.mark.parametrize("sizes", [[50] * 6, [400, 100, 30, 20, 10], [10] * 3], ids=["even", "uneven", "small"])
@pytest.mark.parametrize("with_vectors", [False, True])
def test_finds_the_subjects(corpus, sizes, with_vectors):
    drawn = corpus(sizes)
    found = fit(drawn.weights, drawn.vectors if with_vectors else None, len(sizes))
    assert agreement(found, drawn.labels) > 0.95


def test_the_quick_search_finds_plain_subjects(corpus):
    drawn = corpus([50] * 6)
    assert agreement(fit(drawn.weights, None, 6, quick=True), drawn.labels) > 0.95


@pytest.mark.parametrize("k", [2, 7, 20])
@pytest.mark.parametrize("with_vectors", [False, True])
def test_chooses_the_number_of_subjects(corpus, k, with_vectors):
    drawn = corpus([40] * k)
    found = fit(drawn.weights, drawn.vectors if with_vectors else None, None)
    assert found.responsibilities.shape[1] == max(found.k_scores, key=found.k_scores.get) == k


@pytest.mark.parametrize("k", [5, None])
def test_clusters_vectors_without_words(corpus, k):
    drawn = corpus([40] * 5)
    assert agreement(fit(sparse.csr_array((200, 0), dtype=np.float32), drawn.vectors, k), drawn.labels) > 0.95


def test_vectors_place_the_documents_that_have_no_words(corpus):
    drawn = corpus([40] * 5)
    weights = drawn.weights.toarray()
    weights[::3] = 0
    assert agreement(fit(sparse.csr_array(weights), drawn.vectors, 5), drawn.labels) > 0.95


def test_searches_a_sample_and_assigns_everything(corpus, monkeypatch):
    monkeypatch.setattr(search, "_MOST_SAMPLED", 150)
    drawn = corpus([150] * 4)
    assert agreement(fit(drawn.weights, None, 4), drawn.labels) > 0.95


@pytest.mark.parametrize("n", [2, 3, 5, 30])
@pytest.mark.parametrize("with_vectors", [False, True])
def test_tiny_corpora_get_any_k_up_to_their_size(corpus, n, with_vectors):
    drawn = corpus([15, 15])
    weights, vectors = drawn.weights[:n], drawn.vectors[:n] if with_vectors else None
    for k in (1, 2, n - 1, n, n + 3):
        assert fit(weights, vectors, k).responsibilities.shape == (n, min(k, n))
    assert 2 <= fit(weights, vectors, None).responsibilities.shape[1] <= n


@pytest.mark.parametrize("distinct", [1, 2, 3])
@pytest.mark.parametrize("k", [5, None])
def test_equal_rows_share_a_cluster(distinct, k):
    labels = np.arange(24) % distinct
    found = fit(sparse.csr_array(np.eye(distinct, dtype=np.float32)[labels]), None, k)
    assert agreement(found, labels) == 1


def test_the_seed_alone_decides_the_result(corpus):
    drawn = corpus([60] * 4)
    first = fit(drawn.weights, drawn.vectors, 9, seed=3)
    with threadpool_limits(1):
        second = fit(drawn.weights, drawn.vectors, 9, seed=3)
    np.testing.assert_array_equal(first.responsibilities, second.responsibilities)


def test_leaves_its_input_alone(corpus):
    drawn, untouched = corpus([300] * 2), corpus([300] * 2)
    fit(drawn.weights, None, 2)
    assert (drawn.weights != untouched.weights).nnz == 0


@pytest.mark.parametrize("with_vectors", [False, True])
def test_predicts_new_documents_the_same_alone_and_in_a_batch(corpus, with_vectors):
    old, new = corpus([80] * 4), corpus([20] * 4, seed=1)
    mixture = fit(old.weights, old.vectors if with_vectors else None, 4).mixture
    assert all(getattr(mixture, field.name).flags.c_contiguous for field in fields(mixture))

    def results(part, rows):
        return mixture.score_and_embed(new.weights[rows], new.vectors[rows] if with_vectors else None)[part]

    for part, dtype in enumerate((np.float64, np.float32)):
        together = results(part, slice(None))
        assert together.dtype == dtype
        np.testing.assert_array_equal(together, np.vstack([results(part, slice(i, i + 1)) for i in range(80)]))
    assert adjusted_rand_score(new.labels, results(0, slice(None)).argmax(axis=1)) > 0.95


def test_is_unsure_of_a_document_between_two_subjects(corpus):
    drawn = corpus([80] * 2)
    mixture = fit(drawn.weights, None, 2).mixture
    rows = np.zeros((2, drawn.weights.shape[1]), np.float32)
    rows[0, 200:210] = rows[1, 225:235] = 1
    within, between = softmax(mixture.score_and_embed(sparse.csr_array(unit_rows(rows)), None)[0], axis=1).max(axis=1)
    assert within > 0.9
    assert between < 0.7


def test_compile_kernels_covers_a_real_search(corpus):
    compile_kernels()
    drawn = corpus([40] * 3)
    with install_recorder("numba:compiler_lock") as compilations:
        fit(drawn.weights, None, None)
        fit(drawn.weights, drawn.vectors, 1)
    assert not compilations.buffer
