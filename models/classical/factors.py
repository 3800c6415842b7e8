"""What k-means, NMF and PLSA share: each gives the TF-IDF matrix X as W Hᵀ, with W (n, k) and H (V, k)."""

import numpy as np

from models.algorithms.task import Task
from models.arrays import Floats, Sparse, membership
from models.classical.divergence import kl_error
from models.classical.squares import squared_error
from models.classical.start import StartParams, start_clusters

# Multiplying cannot lift a zero, so a start from k-means leaves this share to the other topics and terms.
_DOUBT = 0.7


def first_factors(task: Task, params: StartParams) -> tuple[Floats, Floats]:
    """W, whose rows have X's sums, and H, whose columns have sum 1. All entries are positive."""
    rows, random = task.features.weights, np.random.default_rng(task.seed)
    if params.start == "kmeans":
        members = membership(start_clusters(rows, task.k, random)).T.toarray(order="C")
        means = rows.T @ members / members.sum(axis=0)
        shares, topics = ((1 - _DOUBT) * sure + _DOUBT * sure.mean(axis=1, keepdims=True) for sure in (members, means))
    else:
        shares, topics = (random.random((size, task.k), np.float32) + 1e-3 for size in rows.shape)
    topics += 1e-9
    return shares * (rows.sum(axis=1) / shares.sum(axis=1))[:, None], topics / topics.sum(axis=0)


def reconstruction_errors(rows: Sparse, parts: Floats, topics: Floats) -> dict[str, float]:
    """Both errors, each relative to X's own size. A corpus of vectors with no words has neither."""
    if not rows.nnz:
        return {}
    parts, topics = parts.astype(np.float32, copy=False), topics.astype(np.float32, copy=False)
    return {
        "squared_error": squared_error(rows, parts, topics, rows @ topics),
        "kl_error": kl_error(rows, parts, topics),
    }
