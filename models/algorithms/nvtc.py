"""NVTC: a variational model with a mixture-of-Gaussians prior, started from the `mixture` algorithm's clusters."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import log_softmax, softmax

from models.algorithms import nvtc_paper
from models.algorithms.held_out import hold_out
from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.algorithms.variational import MOST_STEPS, VariationalParams
from models.arrays import Floats, Integers, Sparse
from models.features import Features
from models.neural.schedule import Schedule, batch_size
from models.neural.serving import perceptron
from models.warm_start.mixture import Mixture

_SEARCH_SHARE = 0.5
_STEPS, _LARGEST_BATCH, _LEARNING_RATE = 160, 128, 6e-3
_GUIDE_WEIGHT = 5
# Brings unit-length points to the scale of the components' means.
_POINT_SCALE = 4
_CALIBRATION_DOCUMENTS = 2000
# z is too narrow to keep many clusters apart, and the network has seen only part of a large corpus.
_START_SHARE = 0.75


class NvtcParams(VariationalParams):
    preset: Literal["default", "paper"] = Field(
        "default", description='"paper" is the recipe as published: words alone, a random start, and much slower.'
    )
    steps: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        description=f"By default {_STEPS} batches of up to {_LARGEST_BATCH} documents. "
        f'With preset "paper": {nvtc_paper.BUDGET.describe()}',
    )

    @property
    def reads_vectors(self) -> bool:
        return self.preset == "default"

    @property
    def takes_guidance(self) -> bool:
        return self.preset == "default"


@dataclass(frozen=True)
class NvtcPredictor:
    """`GuidedNvtc` at z = μ(x)."""

    start: Mixture
    word_vectors: Floats  # (decoded terms, width)
    encoder: list[Floats]
    shortcut: Floats  # (k + e, dimensions)
    classifier: list[Floats]
    means: Floats  # (k, dimensions)
    sharpness: float = 1.0
    start_share: float = 0.0
    """The warm start's weight beside the classifier's, in the mean of their logits."""

    def predict(self, features: Features) -> Prediction:
        start_logits, points = self.start.score_and_embed(features.weights, features.vectors)
        start, points = _network_inputs(start_logits, points)
        words = features.weights[:, : len(self.word_vectors)] @ self.word_vectors
        means = self.means.astype(np.float64)
        latent = np.hstack([start, points], dtype=np.float64) @ self.shortcut
        latent += perceptron(self.encoder, np.hstack([words, points]))[:, : means.shape[1]]
        logits = perceptron(self.classifier, latent) + latent @ means.T - 0.5 * np.square(means).sum(axis=1)
        logits = (1 - self.start_share) * self.sharpness * logits + self.start_share * start_logits
        return Prediction(logits, latent.astype(np.float32))


def train(task: Task, params: NvtcParams) -> Trained:
    if params.preset == "paper":
        return nvtc_paper.train(task, params, params.steps)

    from models.neural.batches import Documents
    from models.neural.guided_nvtc import GuidedNvtc
    from models.neural.layers import to_numpy
    from models.neural.training import Trainer, held_out_perplexity, seeded_device

    def training(done: float) -> None:
        task.progress("train", _SEARCH_SHARE + (1 - _SEARCH_SHARE) * done)

    def inputs(rows: Integers) -> tuple[Sparse, Sparse, Floats, Floats, Floats]:
        features, squares = task.features[rows], np.square(found.responsibilities[rows])
        weights, counts = features.weights[:, : params.vocabulary], features.counts[:, : params.vocabulary]
        start, points = _network_inputs(*found.mixture.score_and_embed(features.weights, features.vectors))
        return weights, counts, start, points, squares / squares.sum(axis=1)[:, None]

    found = task.warm_start(_SEARCH_SHARE)
    random = np.random.default_rng(task.seed)
    rows, held_out = hold_out(len(task.features), params, task.seed)
    size = batch_size(len(rows), _LARGEST_BATCH)
    schedule = Schedule(params.steps or _STEPS, size, _LEARNING_RATE, 1 / 3, lambda _: {"guide": _GUIDE_WEIGHT})
    # A short schedule never reaches the rest of a large corpus.
    rows = rows[: max(schedule.steps * schedule.batch_size, _CALIBRATION_DOCUMENTS)]
    weights, counts, start, points, targets = inputs(rows)
    counts = _shorten_longest(counts)
    trainer = Trainer(random, training)

    with seeded_device(task.seed) as device:
        network = GuidedNvtc(counts, start, points, targets, params.dimensions, params.dropout, random).to(device)
        trainer.optimise(network, Documents(device, weights, counts, start, points, targets), schedule)
        unseen = inputs(held_out)
        metrics = held_out_perplexity(network, Documents(device, *unseen), counts=unseen[1])

    predictor = NvtcPredictor(
        start=found.mixture,
        word_vectors=network.words.export(),
        encoder=network.encoder.export(),
        shortcut=to_numpy(network.shortcut()),
        classifier=network.classifier.export(),
        means=to_numpy(network.means),
    )
    sample = rows[:_CALIBRATION_DOCUMENTS]
    sharpness = _matching_sharpness(predictor.predict(task.features[sample]).logits, found.responsibilities[sample])
    predictor = replace(predictor, sharpness=sharpness, start_share=_START_SHARE)
    return Trained(predictor, trainer.history, metrics, network.decoder.export())


def _network_inputs(logits: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The warm start's cluster probabilities, and its dense vectors."""
    return softmax(logits, axis=1).astype(np.float32), _POINT_SCALE * points


def _shorten_longest(counts: Sparse) -> Sparse:
    """Scales the longest twentieth down, so that one huge document cannot outweigh the rest of its batch."""
    lengths = np.maximum(counts.sum(axis=1), 1)
    scale = np.minimum(1, np.quantile(lengths, 0.95, method="lower") / lengths)
    return Sparse((counts.data * np.repeat(scale, np.diff(counts.indptr)), counts.indices, counts.indptr), counts.shape)


def _matching_sharpness(logits: Floats, responsibilities: Floats) -> float:
    """The bound rewards a classifier that is sure of everything. This factor gives it the warm start's doubt again."""
    from scipy.optimize import minimize_scalar

    def cross_entropy(sharpness: float) -> float:
        return -float((responsibilities * log_softmax(sharpness * logits, axis=1)).sum())

    return float(minimize_scalar(cross_entropy, bounds=(0.05, 2), options={"xatol": 0.01}).x)


ALGORITHM = Algorithm(
    summary="The neural variational model with a mixture-of-Gaussians prior, warm-started from `mixture`.",
    params=NvtcParams,
    train=train,
    predictor=NvtcPredictor,
    has_dimension_topics=True,
    other_predictors=(nvtc_paper.PaperPredictor,),
    uses_gpu=True,
)
