"""NVTC: a variational model with a mixture-of-Gaussians prior, started from the `mixture` algorithm's clusters."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.special import softmax

from models.algorithms.interface import Algorithm, Params, Prediction, Task, Trained
from models.arrays import Floats, Sparse
from models.features import Features
from models.warm_start.mixture import Mixture

_SEARCH_SHARE = 0.5
# Brings unit-length rows to the scale that the first layer's random weights expect.
_DENSE_SCALE = 4


class NvtcParams(Params):
    dimensions: int = Field(50, ge=2, le=512, description="The length of an embedding.")
    vocabulary: int = Field(5000, ge=10, le=50_000, description="How many of the commonest terms are decoded.")
    steps: int = Field(200, ge=1, le=1_000_000, description="Batches of up to 256 documents to train on.")


@dataclass(frozen=True)
class NvtcPredictor:
    """The trained network at z = μ(x), in NumPy: it gives one result on any device, and serves without torch."""

    start: Mixture
    word_vectors: Floats  # (decoded terms, width)
    encoder: list[Floats]
    classifier: list[Floats]
    means: Floats  # (k, dimensions)

    def predict(self, features: Features) -> Prediction:
        start, dense = _start_and_dense(self.start, features)
        words = features.weights[:, : len(self.word_vectors)] @ self.word_vectors
        means = self.means.astype(np.float64)
        latent = _perceptron(self.encoder, np.hstack([words, dense]))[:, : means.shape[1]] + start @ means
        logits = _perceptron(self.classifier, latent) + latent @ means.T - 0.5 * np.square(means).sum(axis=1)
        return Prediction(logits, latent.astype(np.float32))


def train(task: Task, params: NvtcParams) -> Trained:
    import torch

    from models.neural.batches import Documents
    from models.neural.layers import to_numpy
    from models.neural.network import NvtcNetwork
    from models.neural.training import Schedule, optimise, perplexity, seeded_device
    from models.warm_start.search import warm_start

    features, random = task.features, np.random.default_rng(task.seed)
    found = warm_start(
        features.weights,
        features.vectors,
        task.k,
        task.seed,
        lambda done: task.progress("search", _SEARCH_SHARE * done),
    )
    start, dense = _start_and_dense(found.mixture, features)
    targets = np.square(found.responsibilities)
    targets /= targets.sum(axis=1, keepdims=True)
    counts = _shorten_longest(features.counts[:, : params.vocabulary])
    documents = Documents(features.weights[:, : params.vocabulary], counts, dense, start, targets)
    schedule = Schedule(params.steps, batch_size=min(256, max(16, len(features))), learning_rate=6e-3, guide_weight=20)

    with seeded_device(task.seed) as device:
        log_frequencies, log_prior = (torch.from_numpy(_log_shares(part)) for part in (counts, targets))
        network = NvtcNetwork(log_frequencies, log_prior, dense.shape[1], params.dimensions).to(device)
        history = optimise(
            network,
            documents,
            schedule,
            random,
            lambda done: task.progress("train", _SEARCH_SHARE + (1 - _SEARCH_SHARE) * done),
        )
        bound = perplexity(network, documents, random)

    predictor = NvtcPredictor(
        start=found.mixture,
        word_vectors=to_numpy(network.encoder.word_vectors),
        encoder=network.encoder.perceptron.export(),
        classifier=network.classifier.export(),
        means=to_numpy(network.means),
    )
    metrics = {} if bound is None else {"perplexity": bound, "perplexity_vocabulary": counts.shape[1]}
    return Trained(predictor, found.k_scores, history, metrics, to_numpy(network.decoder.topics))


def _start_and_dense(mixture: Mixture, features: Features) -> tuple[Floats, Floats]:
    """The warm start's cluster probabilities, and the encoder's dense input."""
    start = softmax(mixture.scores(features.weights, features.vectors), axis=1).astype(np.float32)
    return start, _DENSE_SCALE * mixture.embed(features.weights, features.vectors)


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


def _log_shares(matrix: Sparse | Floats) -> Floats:
    totals = matrix.sum(axis=0) + 0.1
    shares: Floats = np.log(totals / totals.sum()).astype(np.float32)
    return shares


ALGORITHM = Algorithm(
    summary="The neural variational model with a mixture-of-Gaussians prior, warm-started from `mixture`.",
    params=NvtcParams,
    train=train,
    predictor=NvtcPredictor,
    has_dimension_topics=True,
)
