import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from models.arrays import unit_rows
from models.warm_start.graph import point_graph, smooth, word_graph
from models.warm_start.relevance import emphasise, word_relevance
from models.warm_start.space import principal_directions


@pytest.fixture
def pool():
    with ThreadPoolExecutor(2) as executor:
        yield executor


def naive_graph(rows):
    similarities = rows @ rows.T
    np.fill_diagonal(similarities, 0)
    links = np.zeros_like(similarities)
    np.put_along_axis(links, np.argsort(-similarities, axis=1)[:, :10], 1, axis=1)
    return links + links.T


def test_the_point_graph_links_the_ten_nearest(corpus, pool):
    points = corpus([100] * 3).vectors
    np.testing.assert_array_equal(point_graph(points, pool).toarray(), naive_graph(points))


def test_the_word_graph_is_exact_while_no_word_is_common(pool):
    weights = sparse.random_array((300, 200), density=0.1, format="csr", dtype=np.float32, rng=0)
    np.testing.assert_array_equal(word_graph(weights, pool).toarray(), naive_graph(weights.toarray()))


def test_a_common_word_leads_to_the_documents_where_it_weighs_most(pool):
    weights = np.random.default_rng(0).uniform(0.1, 1, (300, 1)).astype(np.float32)
    np.testing.assert_array_equal(word_graph(sparse.csr_array(weights), pool).toarray(), naive_graph(weights))


def test_smoothing_draws_a_subject_together(corpus, pool):
    drawn = corpus([50] * 3)
    subject = smooth(drawn.vectors, word_graph(drawn.weights, pool))[drawn.labels == 0]
    assert (subject @ subject.T).min() > 0.9


def test_relevance_is_the_mean_cosine_over_pairs_of_documents(corpus):
    drawn = corpus([40] * 3)
    relevance = word_relevance(drawn.weights, drawn.vectors)
    column = drawn.weights.toarray()[:, 210]
    pairs = np.outer(column, column) * (1 - np.eye(120))
    assert relevance[210] == pytest.approx(np.average(drawn.vectors @ drawn.vectors.T, weights=pairs), rel=1e-4)
    assert np.median(relevance[:200]) < 0.05 < relevance[200:].min()


def test_emphasis_favours_relevant_words_and_keeps_empty_rows():
    weights = sparse.csr_array(unit_rows(np.array([[1, 1], [0, 0]], np.float32)))
    first, second = emphasise(weights, np.array([0.5, 0.01], np.float32)).toarray()
    assert first[0] > first[1]
    assert np.linalg.norm(first) == pytest.approx(1)
    assert not second.any()


def test_principal_directions_match_the_exact_ones_and_stop_at_the_rank():
    rng = np.random.default_rng(0)
    rows = (rng.standard_normal((100, 5)) * [5, 4, 3, 2, 1] @ rng.standard_normal((5, 40))).astype(np.float32)
    directions = principal_directions(rows, 16, rng)
    np.testing.assert_allclose(np.abs(np.linalg.svd(rows)[2][:5] @ directions), np.eye(5), atol=1e-3)


def test_a_fitted_mixture_imports_no_training_library():
    code = "import sys, models.warm_start.mixture; sys.exit(bool({'numba', 'sklearn', 'torch'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
