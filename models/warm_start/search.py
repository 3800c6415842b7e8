"""The warm start from end to end: features, k, the search on a sample, and the mixture for all documents."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from models.arrays import Floats, Sparse
from models.guidance import Guide
from models.warm_start.assignment import assign, first_complete, mixture_of
from models.warm_start.choosing_k import score_each_k
from models.warm_start.evidence import learn_projection, plain_evidence, smoothed_evidence
from models.warm_start.guided import follow
from models.warm_start.mixture import Mixture
from models.warm_start.starts import best_clusterings
from models.warm_start.sweeps import refine

_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_PER_CLUSTER = 25_000, 60_000, 400
_SWEEPS_OVER_ALL = 3
_MOST_THREADS = 6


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
    guide: Guide | None = None,
) -> WarmStart:
    """Clusters documents given as TF-IDF rows (n, V) of unit length and, optionally, centred unit vectors (n, e).

    With k None it chooses k. There are fewer than k clusters only where fewer than k documents can be told apart.
    `progress` is called from this thread with the share of the work done, and may raise to stop it.
    `quick` makes two searches instead of up to six.
    """
    rng = np.random.default_rng(seed)
    n = weights.shape[0]
    if guide and (guide.earlier or guide.categories):
        with _thread_pool() as pool:
            projection, _ = learn_projection(*_sample(weights, vectors, k, rng), rng, pool)
        plain = plain_evidence(projection, weights, vectors)
        labels = guide.earlier.groups.copy() if guide.earlier else np.full(n, -1)
        if (labels < 0).all():
            labels = warm_start(weights, vectors, k, seed, lambda _: None, quick=quick).responsibilities.argmax(axis=1)
        guided, columns = follow(plain, labels, guide.categories, k, rng)
        mixture, responsibilities = first_complete(projection, plain, [guided], guided.k, rng)
        progress(1.0)
        return WarmStart(responsibilities, mixture, {}, columns)
    sample = _sample(weights, vectors, k, rng)
    with _thread_pool() as pool:
        projection, graph = learn_projection(*sample, rng, pool)
        plain = plain_evidence(projection, *sample)
        smoothed = smoothed_evidence(plain, graph)
        progress(0.25)
        k_scores = score_each_k(smoothed, rng, pool) if k is None else {}
        k = min(n, k or max(k_scores, key=k_scores.__getitem__))
        clusterings = best_clusterings(plain, smoothed, k, quick, rng, pool, lambda done: progress(0.3 + 0.6 * done))

    everything = plain
    if len(plain.points) < n:
        everything = plain_evidence(projection, weights, vectors)
        for rank, found in enumerate(clusterings):
            start = assign(mixture_of(projection, plain, found), everything)
            clusterings[rank] = refine(everything, start, found.size_power, _SWEEPS_OVER_ALL)
    mixture, responsibilities = first_complete(projection, everything, clusterings, k, rng)
    progress(1.0)
    return WarmStart(responsibilities, mixture, k_scores)


def compile_kernels() -> None:
    """Compiles every kernel, or loads it from the cache, so that the first job does not wait for that."""
    rows = np.eye(4, dtype=np.float32)
    warm_start(sparse.csr_array(rows + rows[::-1]), None, 2, 0, lambda _: None)


def _sample(
    weights: Sparse, vectors: Floats | None, k: int | None, rng: np.random.Generator
) -> tuple[Sparse, Floats | None]:
    """The documents to search."""
    size = min(max(_SAMPLED_PER_CLUSTER * (k or 0), _FEWEST_SAMPLED), _MOST_SAMPLED)
    if weights.shape[0] <= size:
        return weights, vectors
    rows = rng.choice(weights.shape[0], size, replace=False)
    return weights[rows], None if vectors is None else vectors[rows]


@contextmanager
def _thread_pool() -> Iterator[Executor]:
    """Takes over the threads that BLAS was allowed. Whole searches side by side use them better than small products."""
    blas = ThreadpoolController().select(user_api="blas")
    allowed = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1):
        pool = ThreadPoolExecutor(min(allowed, _MOST_THREADS))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
