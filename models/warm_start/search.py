"""The warm start from end to end: features, k, the search on a sample, and the mixture for all documents."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from models.arrays import Floats, Integers, Sparse
from models.cuda import has_cuda
from models.guidance import Guide
from models.warm_start.assignment import assign, first_complete, mixture_of, size_keeping_mixture, without_empty
from models.warm_start.backend import CPU, Backend
from models.warm_start.choosing_k import score_each_k
from models.warm_start.evidence import learn_projection, plain_evidence, smoothed_evidence
from models.warm_start.guided import Start, extend, follow, rows_to_sample, start_from
from models.warm_start.mixture import Mixture, Projection
from models.warm_start.pointing import point
from models.warm_start.starts import best_clusterings
from models.warm_start.sweeps import Clustering, Evidence, refine

_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_CLUSTER = 25_000, 60_000, 400
_SWEEPS_OVER_ALL = 3
_FEWEST_ON_CUDA = 5000
"""A sweep is hundreds of launches however few the documents, and the CPU sweeps fewer in less time."""
_NO_GUIDE = Guide()


@dataclass(frozen=True)
class WarmStart:
    responsibilities: Floats
    """(n, k') float32, the softmax of the mixture's scores. Every cluster is some document's first choice."""
    mixture: Mixture
    k_scores: dict[int, float]
    """The score of each k tried, higher being better, or nothing if k was given."""
    category_columns: dict[int, int] = field(default_factory=dict)
    """The cluster of each category that matches some documents."""


def warm_start(
    weights: Sparse,
    vectors: Floats | None,
    k: int | None,
    seed: int,
    progress: Callable[[float], None],
    *,
    quick: bool = False,
    guide: Guide = _NO_GUIDE,
) -> WarmStart:
    """Clusters documents given as TF-IDF rows (n, V) of unit length and, optionally, centred unit vectors (n, e).

    With k None it chooses k. There are fewer than k clusters only where fewer than k documents can be told apart.
    `progress` is called from this thread with the share of the work done, and may raise to stop it.
    `quick` makes two searches instead of up to six. With earlier clusters in `guide` there is no search.
    """
    with _backend_for(weights.shape[0]) as backend:
        return _search(weights, vectors, k, np.random.default_rng(seed), progress, quick, guide, backend)


def _search(
    weights: Sparse,
    vectors: Floats | None,
    k: int | None,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    quick: bool,
    guide: Guide,
    backend: Backend,
) -> WarmStart:
    start = start_from(guide.earlier, weights, rng)
    rows = _sample(weights, vectors, k, guide, start, rng)
    sample = (weights, vectors) if rows is None else (weights[rows], None if vectors is None else vectors[rows])
    k_scores: dict[int, float] = {}
    with _thread_pool(backend.most_threads) as pool:
        projection, graph = learn_projection(*sample, rng, pool, backend)
        plain = plain_evidence(projection, *sample, backend)
        smoothed = smoothed_evidence(plain, graph)
        progress(0.25)
        if start is None:
            k_scores = score_each_k(smoothed, rng, pool) if k is None else {}
            free_k = min(weights.shape[0], k or max(k_scores, key=k_scores.__getitem__))
            free = best_clusterings(plain, smoothed, free_k, quick, rng, pool, lambda done: progress(0.3 + 0.6 * done))
    everything = plain if rows is None else plain_evidence(projection, weights, vectors, backend)

    if start is None and not guide.categories:
        if rows is not None:
            free = [_extended(projection, plain, found, everything) for found in free]
        mixture, responsibilities = first_complete(projection, everything, free, free_k, rng)
        progress(1.0)
        return WarmStart(responsibilities, mixture, k_scores)

    if start is None:
        labels = first_complete(projection, plain, free, free_k, rng)[1].argmax(axis=1)
        sampled = Start(labels, np.ones(len(labels), bool))
    else:
        sampled = start if rows is None else start[rows]
    found, categories = follow(smoothed, sampled, point(*sample, guide.categories), k, rng)
    if rows is not None:
        predicted = assign(size_keeping_mixture(projection, plain, found), everything)
        found = extend(everything, predicted, start, len(categories))
    mixture, responsibilities, kept = without_empty(size_keeping_mixture(projection, everything, found), everything)
    columns = {categories[cluster]: column for column, cluster in enumerate(kept) if cluster < len(categories)}
    progress(1.0)
    return WarmStart(responsibilities, mixture, k_scores, columns)


def compile_kernels() -> None:
    """Compiles every kernel, or loads it from the cache, so that the first job does not wait for that."""
    rows = np.eye(4, dtype=np.float32)
    warm_start(sparse.csr_array(rows + rows[::-1]), None, 2, 0, lambda _: None)


def _sample(
    weights: Sparse, vectors: Floats | None, k: int | None, guide: Guide, start: Start | None, rng: np.random.Generator
) -> Integers | None:
    """The rows to search, or None for all."""
    size = min(max(_SAMPLED_PER_CLUSTER * (k or 0), _FEWEST_SAMPLED), _MOST_SAMPLED)
    if weights.shape[0] <= size:
        return None
    rows = rng.choice(weights.shape[0], size, replace=False)
    wanted = np.setdiff1d(rows_to_sample(weights, vectors, guide, start), rows)
    return np.concatenate([rows, wanted])


def _extended(projection: Projection, sample: Evidence, found: Clustering, everything: Evidence) -> Clustering:
    predicted = assign(mixture_of(projection, sample, found), everything)
    return refine(everything, predicted, found.size_power, _SWEEPS_OVER_ALL)


def _backend_for(documents: int) -> AbstractContextManager[Backend]:
    if documents < _FEWEST_ON_CUDA or not has_cuda():
        return nullcontext(CPU)
    from models.warm_start.gpu.backend import torch_backend

    return torch_backend("cuda")


@contextmanager
def _thread_pool(most: int) -> Iterator[Executor]:
    """Takes over the threads that BLAS was allowed. Whole searches side by side use them better than small products."""
    blas = ThreadpoolController().select(user_api="blas")
    allowed = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1):
        pool = ThreadPoolExecutor(min(allowed, most))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
