"""Latent Dirichlet allocation. A document's cluster is its largest topic."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from models.algorithms.held_out import HeldOutParams, hold_out, perplexity_metrics
from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats, Sparse
from models.classical.folding import fold_in, lifts, proportions, variational_bounds
from models.classical.lengths import whole_counts
from models.copies import thin_out_near_copies
from models.features import Features

_ALPHA_PER_TOPIC = 0.002
_CANDIDATES = 2000


class LdaParams(HeldOutParams):
    alpha: float | None = Field(None, ge=1e-3, le=100, description="Each topic's prior count; by default 0.002 k.")
    beta: float = Field(0.1, ge=1e-4, le=100, description="Each word's prior count in a topic.")
    vocabulary: int = Field(100_000, ge=10, le=100_000, description="How many of the commonest terms are modelled.")
    sweeps: int = Field(200, ge=1, le=100_000, description="How many times each word's topic is drawn.")


@dataclass(frozen=True)
class LdaPredictor:
    topics: Floats  # (modelled terms, k): p(term | topic)
    alpha: float

    def predict(self, features: Features) -> Prediction:
        counts = features.counts[:, : len(self.topics)]
        return replace(proportions(fold_in(counts, self.topics, self.alpha)), outliers=np.diff(counts.indptr) == 0)


def train(task: Task, params: LdaParams) -> Trained:
    from models.classical.dirichlet import sample_topics

    history = []

    def report(sweeps: int, log_joint: float) -> None:
        history.append({"epoch": sweeps, "negative_log_joint": -log_joint})
        task.progress("train", sweeps / params.sweeps)

    counts = task.features.counts[:, : params.vocabulary]
    studied, held_out = (counts[rows] for rows in hold_out(len(task.features), params, task.seed))
    # The sampler would spread a much repeated text over several topics, so its copies are thinned once more.
    random, each_once = np.random.default_rng(task.seed), np.ones(studied.shape[0], int)
    studied = whole_counts(studied[thin_out_near_copies(studied, np.diff(studied.indptr) > 0, each_once, random)[0]])
    alpha = params.alpha or _ALPHA_PER_TOPIC * task.k
    uses = sample_topics(studied, task.k, alpha, params.beta, params.sweeps, task.seed, report)
    _fill_unused(uses, studied[:_CANDIDATES], alpha, params.beta)
    topics = _topics(uses, params.beta)
    metrics = perplexity_metrics(variational_bounds(held_out, topics, alpha), held_out)
    return Trained(LdaPredictor(topics, alpha), history, metrics, lifts(topics, counts))


def _topics(uses: Floats, beta: float) -> Floats:
    smoothed = uses + beta
    topics: Floats = smoothed / smoothed.sum(axis=0, dtype=np.float64).astype(np.float32)
    return topics


def _fill_unused(uses: Floats, counts: Sparse, alpha: float, beta: float) -> None:
    """Where k is near the number of documents, some topics end up nearly empty. Each takes a document from another."""
    lengths = counts.sum(axis=1)
    unused = np.flatnonzero(uses.sum(axis=0) < 2 * np.median(lengths))
    if not len(unused):
        return
    topics = _topics(uses, beta)
    homes = fold_in(counts, topics, alpha).argmax(axis=1)
    worst_first = np.argsort(variational_bounds(counts, topics, alpha) / lengths, kind="stable")
    movable = (row for row in worst_first if np.count_nonzero(homes == homes[row]) > 1)
    for topic, row in zip(np.setdiff1d(unused, homes), movable, strict=False):
        uses[:, topic] = counts[[row]].toarray()[0]
        uses[:, homes[row]] = np.maximum(uses[:, homes[row]] - uses[:, topic], 0)
        homes[row] = topic


ALGORITHM = Algorithm(
    summary="Latent Dirichlet allocation, by Gibbs sampling. Embeddings are a document's topic proportions.",
    params=LdaParams,
    train=train,
    predictor=LdaPredictor,
    has_dimension_topics=True,
)
