"""GSDPMM: a Dirichlet process mixture of multinomials, which finds its own k and its outliers."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.special import gammaln

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats, Integers, Sparse, membership
from models.classical.lengths import whole_counts
from models.classical.start import StartParams, start_clusters
from models.features import Features

_FIRST_K, _MOST_CLUSTERS = 40, 1000
_BLOCK = 8192


class GsdpmmParams(StartParams):
    alpha: float = Field(0.1, ge=1e-9, le=100, description="The weight of a new cluster, as a share of the documents.")
    beta: float = Field(0.3, ge=1e-4, le=100, description="Each word's prior count. Less gives more clusters.")
    sweeps: int = Field(30, ge=1, le=10_000, description="How many times each document's cluster is drawn.")


@dataclass(frozen=True)
class GsdpmmPredictor:
    """The clusters' word counts are the arrays of a sparse (terms, k) matrix."""

    uses: Integers
    users: Integers
    starts: Integers
    sizes: Integers  # (k,) documents
    totals: Integers  # (k,) words
    new_weight: float
    beta: float

    def predict(self, features: Features) -> Prediction:
        """The sampler's own weights, in logarithms. An outlier is likelier to open a new cluster than to join any."""
        counts = features.counts
        lengths = counts.sum(axis=1, dtype=np.float64)[:, None]
        prior_total = counts.shape[1] * self.beta
        logits = np.log(self.sizes) + self._word_gains(counts) - _log_rising(self.totals + prior_total, lengths)
        new = np.log(self.new_weight) - _log_rising(prior_total, lengths[:, 0])
        return Prediction(logits, np.empty((len(features), 0), np.float32), new > logits.max(axis=1))

    def _word_gains(self, counts: Sparse) -> Floats:
        """(n, k) Σ_w ln (n_cw + β)^(N_w) − ln β^(N_w), worked out once for each pair of a word and its count."""
        terms = counts.shape[1]
        pairs, pair_of = np.unique(counts.data.astype(np.int64) * terms + counts.indices, return_inverse=True)
        uses = Sparse((self.uses, self.users, self.starts), (terms, len(self.sizes)))[pairs % terms]
        repeats = np.repeat(pairs // terms, np.diff(uses.indptr))
        uses.data = _log_rising(uses.data + self.beta, repeats) - _log_rising(self.beta, repeats)
        holds = Sparse((np.ones(counts.nnz), pair_of, counts.indptr), (counts.shape[0], len(pairs)))
        gains: Floats = (holds @ uses).toarray()
        return gains


def train(task: Task, params: GsdpmmParams) -> Trained:
    """Keeps the likeliest sweep. A given k holds the clusters at k; with "auto" they open and close freely."""
    from models.classical.gibbs import Sampler

    random = np.random.default_rng(task.seed)
    counts, documents, is_free = whole_counts(task.features.counts), len(task.features), task.asked_k is None
    first_k = min(task.asked_k or _FIRST_K, documents)
    if params.start == "kmeans":
        start = start_clusters(task.features.weights, first_k, random)
    else:
        start = random.permutation(documents) % first_k
    new_weight = params.alpha * documents
    sampler = Sampler(counts, start, task.asked_k or _MOST_CLUSTERS, new_weight, params.beta)
    history, best, clusters = [], -np.inf, start
    for sweep in range(1, params.sweeps + 1):
        sampler.sweep(random, may_close=is_free)
        log_joint, k = sampler.log_joint() / float(counts.sum()), len(_kept(sampler.sizes, is_free))
        if log_joint > best:
            best, clusters = log_joint, sampler.clusters.copy()
        if is_free:
            task.k_scores[k] = max(log_joint, task.k_scores.get(k, log_joint))
        history.append({"epoch": sweep, "negative_log_joint": -log_joint, "clusters": k})
        task.progress("train", sweep / params.sweeps)

    members = membership(clusters).astype(np.int32)[_kept(np.bincount(clusters), is_free)]
    uses = (members @ counts).T.tocsr()
    tables = uses.data, uses.indices, uses.indptr, members.sum(axis=1), uses.sum(axis=0)
    predictor = GsdpmmPredictor(*tables, new_weight, params.beta)
    blocks = (task.features[first : first + _BLOCK] for first in range(0, documents, _BLOCK))
    outliers = sum(int(np.asarray(predictor.predict(block).outliers).sum()) for block in blocks)
    return Trained(predictor, history, {"outliers": outliers})


def _kept(sizes: Integers, is_free: bool) -> Integers:
    """A document that opened a cluster and stayed alone is an outlier, unless that leaves fewer than two clusters."""
    shared = np.flatnonzero(sizes > 1)
    return shared if is_free and len(shared) > 1 else np.flatnonzero(sizes)


def _log_rising(base: Floats | float, steps: Floats | Integers) -> Floats:
    """ln base (base + 1) … (base + steps − 1)."""
    logs: Floats = gammaln(base + steps) - gammaln(base)
    return logs


ALGORITHM = Algorithm(
    summary="A Dirichlet process mixture of multinomials, by Gibbs sampling. It finds its own k and its outliers.",
    params=GsdpmmParams,
    train=train,
    predictor=GsdpmmPredictor,
    has_embeddings=False,
)
