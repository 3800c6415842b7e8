"""NVTC: a variational model with a mixture-of-Gaussians prior, started from the `mixture` algorithm's clusters."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field
from scipy.special import log_softmax, softmax

from models.algorithms.interface import Algorithm, Params, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats, Sparse
from models.features import Features
from models.warm_start.mixture import Mixture

_SEARCH_SHARE = 0.5
# Brings unit-length points to the scale of the components' means.
_POINT_SCALE = 4
_CALIBRATION_DOCUMENTS = 2000


class NvtcParams(Params):
    dimensions: int = Field(50, ge=2, le=512, description="The length of an embedding.")
    vocabulary: int = Field(5000, ge=10, le=50_000, description="How many of the commonest terms are decoded.")
    steps: int = Field(160, ge=1, le=1_000_000, description="Batches of up to 128 documents to train on.")

    @property
    def reads_vectors(self) -> bool:
        return True

    @property
    def takes_guidance(self) -> bool:
        return True


@dataclass(frozen=True)
class NvtcPredictor:
    """`NvtcNetwork` at z = μ(x), in NumPy: it gives one result whatever device trained it, and serves without torch."""

    start: Mixture
    word_vectors: Floats  # (decoded terms, width)
    encoder: list[Floats]
    shortcut: Floats  # (k + e, dimensions)
    classifier: list[Floats]
    means: Floats  # (k, dimensions)
    sharpness: float = 1.0

    def predict(self, features: Features) -> Prediction:
        start, points = _start_and_points(self.start, features)
        words = features.weights[:, : len(self.word_vectors)] @ self.word_vectors
        means = self.means.astype(np.float64)
        latent = np.hstack([start, points], dtype=np.float64) @ self.shortcut
        latent += _perceptron(self.encoder, np.hstack([words, points]))[:, : means.shape[1]]
        logits = _perceptron(self.classifier, latent) + latent @ means.T - 0.5 * np.square(means).sum(axis=1)
        return Prediction(self.sharpness * logits, latent.astype(np.float32))


def train(task: Task, params: NvtcParams) -> Trained:
    from models.neural.batches import Documents
    from models.neural.layers import to_numpy
    from models.neural.network import NvtcNetwork
    from models.neural.training import Schedule, optimise, perplexity, seeded_device

    def training(done: float) -> None:
        task.progress("train", _SEARCH_SHARE + (1 - _SEARCH_SHARE) * done)

    found = task.warm_start(_SEARCH_SHARE)
    schedule = Schedule.for_corpus(len(task.features), params.steps)
    random = np.random.default_rng(task.seed)
    # A short schedule never reaches the rest of a large corpus.
    rows = random.permutation(len(task.features))[: max(schedule.steps * schedule.batch_size, _CALIBRATION_DOCUMENTS)]
    features, responsibilities = task.features[rows], found.responsibilities[rows]
    start, points = _start_and_points(found.mixture, features)
    targets = np.square(responsibilities) / np.square(responsibilities).sum(axis=1, keepdims=True)
    counts = _shorten_longest(features.counts[:, : params.vocabulary])
    documents = Documents(features.weights[:, : params.vocabulary], counts, start, points, targets)

    with seeded_device(task.seed) as device:
        network = NvtcNetwork(documents, params.dimensions, random).to(device)
        history = optimise(network, documents, schedule, random, training)
        bound = perplexity(network, documents)

    predictor = NvtcPredictor(
        start=found.mixture,
        word_vectors=to_numpy(network.encoder.word_vectors),
        encoder=network.encoder.perceptron.export(),
        shortcut=to_numpy(network.shortcut()),
        classifier=network.classifier.export(),
        means=to_numpy(network.means),
    )
    sample = slice(_CALIBRATION_DOCUMENTS)
    sharpness = _matching_sharpness(predictor.predict(features[sample]).logits, responsibilities[sample])
    metrics = {} if bound is None else {"perplexity": bound, "perplexity_vocabulary": counts.shape[1]}
    topics = to_numpy(network.decoder.topics)
    return Trained(replace(predictor, sharpness=sharpness), history, metrics, topics)


def _start_and_points(mixture: Mixture, features: Features) -> tuple[Floats, Floats]:
    """The warm start's cluster probabilities, and its dense vectors."""
    logits, points = mixture.score_and_embed(features.weights, features.vectors)
    return softmax(logits, axis=1).astype(np.float32), _POINT_SCALE * points


def _perceptron(layers: list[Floats], values: Floats) -> Floats:
    """In double precision, because BLAS rounds a row differently in batches of different sizes."""
    values = values.astype(np.float64)
    for depth, layer in enumerate(layers):
        values = (np.maximum(values, 0) if depth else values) @ layer[:-1] + layer[-1]
    return values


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
)
