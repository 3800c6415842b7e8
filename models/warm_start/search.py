"""Searches for the clusters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from models.arrays import Floats, Sparse
from models.warm_start.mixture import Mixture, embed, unit_rows, word_shares


@dataclass(frozen=True)
class WarmStart:
    """Soft clusters of the training documents, and the mixture that predicts them."""

    responsibilities: Floats
    mixture: Mixture
    k_scores: dict[int, float]


def warm_start(
    weights: Sparse, vectors: Floats | None, k: int | None, seed: int, progress: Callable[[float], None]
) -> WarmStart:
    """Cluster the documents into k clusters, or into as many as suit them when k is None."""
    n, vocabulary_size = weights.shape
    basis = np.zeros((vocabulary_size, 1), np.float32)
    if vocabulary_size:
        basis = np.ascontiguousarray(randomized_svd(weights, 64, n_iter=3, random_state=seed)[2].T)
    points = embed(weights, vectors, basis)
    distinct = len(np.unique(points.round(4), axis=0))
    clusters = min(k or max(2, min(20, round((n / 2) ** 0.5))), distinct)
    labels = KMeans(clusters, n_init=2, random_state=seed).fit_predict(points)
    progress(0.5)
    members = np.eye(clusters, dtype=np.float32)[labels]
    counts = word_shares(weights).T @ members
    counts += 0.1 * (counts.sum(axis=1, keepdims=True) + counts.sum() / max(vocabulary_size, 1)) / clusters
    mixture = Mixture(basis, 2 * np.log(counts / counts.sum(axis=0)), 12 * unit_rows(members.T @ points))
    scores = mixture.scores(weights, vectors)
    used = np.unique(scores.argmax(axis=1))
    mixture = Mixture(basis, np.ascontiguousarray(mixture.word_logits[:, used]), mixture.centres[used])
    progress(1.0)
    return WarmStart(softmax(scores[:, used], axis=1).astype(np.float32), mixture, {} if k else {clusters: 0.0})


def compile_kernels() -> None:
    """Compile every kernel, so that the first job does not wait for it."""
