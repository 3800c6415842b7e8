"""The torch backend against the numba one, on torch's CPU device and on CUDA."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from models.guidance import Earlier, Guide
from models.warm_start import search
from models.warm_start.gpu import nearest, sweeps
from models.warm_start.gpu.backend import TorchBackend, torch_backend
from models.warm_start.graph import point_graph, smooth, word_graph
from models.warm_start.relevance import word_relevance
from models.warm_start.seeding import spherical_k_means
from models.warm_start.space import principal_directions
from models.warm_start.sweeps import Evidence, refine
from tests.harness.devices import CUDA, counted_waits


@pytest.fixture(params=["cpu", CUDA])
def backend(request):
    return TorchBackend(request.param)


@pytest.fixture(params=["cpu", CUDA])
def clusters(request, monkeypatch):
    """Runs the whole search in torch, however small the corpus."""
    monkeypatch.setattr(search, "_backend_for", lambda _: torch_backend(request.param))
    return lambda *given, **named: search.warm_start(*given, 0, lambda _: None, quick=True, **named).responsibilities


def random_start(n, k):
    return np.random.default_rng(0).dirichlet([0.3] * k, n).astype(np.float32)


@pytest.mark.parametrize(("size_power", "temperature", "leans"), [(-1, 2, False), (0, 1, True), (2, 1, False)])
def test_with_a_block_for_each_document_it_sweeps_as_the_cpu_does(
    corpus, backend, monkeypatch, size_power, temperature, leans
):
    monkeypatch.setattr(sweeps, "_BLOCKS", 1000)
    monkeypatch.setattr(sweeps, "MOST_NUMBERS", 50)
    drawn, start = corpus([15, 10, 5]), random_start(30, 4)
    evidence, leaning = Evidence(drawn.weights, drawn.vectors, 3), 2 * start if leans else None
    expected, found = (
        refine(each, start, size_power, 2, temperature, leaning)
        for each in (evidence, replace(evidence, backend=backend))
    )
    np.testing.assert_allclose(found.responsibilities, expected.responsibilities, atol=0.03)
    np.testing.assert_allclose(found.affinities, expected.affinities, rtol=0.01, atol=0.5)
    assert found.score == pytest.approx(expected.score, abs=0.01)
    np.testing.assert_array_equal(start, random_start(30, 4))


def test_a_cluster_whose_members_share_a_block_keeps_one(corpus, backend):
    drawn = corpus([80])
    start = np.eye(2, dtype=np.float32)[np.isin(np.arange(80), [0, sweeps._BLOCKS]).astype(int)]
    assert refine(Evidence(drawn.weights, drawn.vectors, 0, backend), start, 2, 3).sizes.min() >= 0.5


def test_both_graphs_are_the_cpus_down_to_the_ties(backend, monkeypatch):
    monkeypatch.setattr(nearest, "MOST_NUMBERS", 20_000)
    # Small whole numbers multiply exactly, and tie often. The first document has nothing.
    rows = np.random.default_rng(0).choice([0, 0, 1, 2], (300, 12)).astype(np.float32) * (np.arange(300) > 0)[:, None]
    with ThreadPoolExecutor(1) as pool:
        for graph, given in (point_graph, rows), (word_graph, sparse.csr_array(rows)):
            np.testing.assert_array_equal(graph(given, pool, backend).toarray(), graph(given, pool).toarray())


def test_the_products_are_the_cpus(corpus, backend):
    drawn, seeded = corpus([60, 40, 20]), np.random.default_rng
    with ThreadPoolExecutor(1) as pool:
        graph = word_graph(drawn.weights, pool)
    for compute in (
        lambda *where: np.abs(principal_directions(drawn.weights, 3, seeded(0), *where)),
        lambda *where: np.abs(principal_directions(drawn.vectors, 2, seeded(0), *where)),
        lambda *where: smooth(drawn.vectors, graph, *where),
        lambda *where: word_relevance(drawn.weights, drawn.vectors, *where),
        lambda *where: spherical_k_means(drawn.vectors, 3, seeded(0), *where),
    ):
        np.testing.assert_allclose(compute(backend), compute(), atol=1e-3)


@pytest.mark.parametrize(("words", "vectors"), [(True, False), (True, True), (False, True)])
def test_finds_uneven_subjects_and_the_same_each_time(corpus, clusters, words, vectors):
    drawn = corpus([200, 60, 30, 15])
    given = drawn.weights[:, : None if words else 0], drawn.vectors if vectors else None, 4
    found = clusters(*given)
    assert adjusted_rand_score(drawn.labels, found.argmax(axis=1)) > 0.95
    np.testing.assert_array_equal(found, clusters(*given))


def test_chooses_k_on_a_sample(corpus, clusters, monkeypatch):
    monkeypatch.setattr(search, "_MOST_SAMPLED", 90)
    drawn = corpus([60] * 3)
    assert adjusted_rand_score(drawn.labels, clusters(drawn.weights, drawn.vectors, None).argmax(axis=1)) > 0.95


def test_goes_on_from_earlier_clusters(corpus, clusters):
    drawn = corpus([40] * 4)
    guide = Guide(Earlier(np.minimum(drawn.labels, 2), np.zeros(160, bool), []))
    assert adjusted_rand_score(drawn.labels, clusters(drawn.weights, None, 4, guide=guide).argmax(axis=1)) > 0.95


@pytest.mark.parametrize("device", ["meta", CUDA])
def test_the_documents_stay_on_the_device_and_no_sweep_waits_for_it(corpus, device, monkeypatch):
    monkeypatch.setattr(sweeps, "_BLOCKS", 2)
    drawn, start = corpus([10, 10]), random_start(20, 3)
    evidence, counts = Evidence(drawn.weights, drawn.vectors, 3, TorchBackend(device)), []
    with counted_waits(device) as waits:
        for repeats in 1, 1, 3:
            refine(evidence, start, 1, repeats, leaning=start)
            counts.append(waits())
    # The start and the leaning go there, and the four results come back.
    assert list(np.diff(counts)) == [6, 6]


@pytest.mark.parametrize("device", ["meta", CUDA])
def test_no_other_step_leaves_a_tensor_on_the_host(corpus, device):
    drawn, backend, rng = corpus([10, 10]), TorchBackend(device), np.random.default_rng(0)
    with counted_waits(device), ThreadPoolExecutor(1) as pool:
        graph = word_graph(drawn.weights, pool, backend) + point_graph(drawn.vectors, pool, backend)
        assert smooth(drawn.vectors, graph, backend).shape == drawn.vectors.shape
        assert principal_directions(drawn.weights, 2, rng, backend).shape == (260, 2)
        assert word_relevance(drawn.weights, drawn.vectors, backend).shape == (260,)
        assert spherical_k_means(drawn.vectors, 2, rng, backend).shape == (20,)


def test_the_device_lets_go_of_documents_that_the_search_has_dropped(corpus, backend):
    drawn = corpus([10, 10])
    refine(Evidence(drawn.weights, drawn.vectors, 3, backend), random_start(20, 2), 0, 1)

    assert not backend._resident


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError(), RuntimeError("CUDA error: out of memory"), RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")],
)
def test_a_full_device_is_a_memory_error(corpus, clusters, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(TorchBackend, "sweep", fail)
    with pytest.raises(MemoryError):
        clusters(corpus([10, 10]).weights, None, 2)


@pytest.mark.parametrize(
    ("documents", "cuda", "in_torch"), [(5000, True, True), (4999, True, False), (5000, False, False)]
)
def test_a_gpu_takes_all_but_small_corpora(monkeypatch, documents, cuda, in_torch):
    monkeypatch.setattr(search, "has_cuda", lambda: cuda)
    with search._backend_for(documents) as chosen:
        assert isinstance(chosen, TorchBackend) == in_torch


def test_without_a_driver_nothing_imports_torch():
    code = """
import sys
from unittest.mock import patch
from models.warm_start import search
with patch("ctypes.CDLL", side_effect=OSError), search._backend_for(10**6):
    search.compile_kernels()
sys.exit("torch" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
