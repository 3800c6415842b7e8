"""An interpretation of LCK-NFC: BiLSTM and CNN features, k-means on them, and its silhouette fed back as a loss."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from models.algorithms.interface import Algorithm, Params, Prediction, Trained
from models.algorithms.task import Task
from models.algorithms.variational import MOST_STEPS
from models.arrays import Floats, Sparse, membership, unit_rows
from models.features import Features
from models.neural.schedule import Budget
from models.neural.serving import SavedReader
from models.warm_start.seeding import best_centres, centres_of, improved_labels

BUDGET = Budget(epochs=2, most_steps=3000, largest_batch=64)
_ROUNDS = 4
_LEARNING_RATE = 2e-3
_STARTS = 6
_K_MEANS_STEPS = 15
_SAMPLED_DOCUMENTS = 20_000
_FEWEST_CLUSTERED = 5000
# Turns cosines into logits.
_SHARPNESS = 20
_WORD_SCALE = 0.3


class LckNfcParams(Params):
    dimensions: int = Field(50, ge=2, le=512, description="The length of a word's vector, and of an embedding.")
    terms: int = Field(100, ge=1, le=500, description="How many of a document's first terms are read.")
    steps: int | None = Field(None, ge=_ROUNDS, le=MOST_STEPS, description=BUDGET.describe())

    @property
    def sequence_length(self) -> int:
        return self.terms


@dataclass(frozen=True)
class LckNfcPredictor:
    reader: SavedReader
    centres: Floats  # (k, dimensions), of unit length

    def predict(self, features: Features) -> Prediction:
        points = self.reader.embed(features.sequences)
        return Prediction(_SHARPNESS * points @ self.centres.T, points.astype(np.float32))


def train(task: Task, params: LckNfcParams) -> Trained:
    from models.neural.batches import Documents
    from models.neural.reader import Feedback, Reader
    from models.neural.training import Trainer, evaluate, seeded_device

    k, features, random = task.k, task.features, np.random.default_rng(task.seed)
    schedule = replace(BUDGET.schedule(len(features), params.steps), learning_rate=_LEARNING_RATE)
    word_vectors, anchors = _latent_semantics(features.weights, params.dimensions, random)
    trainer = Trainer(random, lambda done: task.progress("train", done))
    # A round clusters the documents that it has steps for.
    per_round = max(schedule.steps * schedule.batch_size // _ROUNDS, _FEWEST_CLUSTERED)

    with seeded_device(task.seed) as device:
        reader = Reader(word_vectors).to(device)
        centres = None
        for finished in range(_ROUNDS + 1):
            rows = random.permutation(len(features))[:per_round]
            points = evaluate(reader, Documents(device, features.sequences[rows]), reader)
            start = best_centres(points, k, _STARTS, random) if centres is None else centres
            clusters = improved_labels(points, start, _K_MEANS_STEPS)
            centres = centres_of(points, clusters)
            if finished < _ROUNDS:
                means = (membership(clusters) @ points / np.bincount(clusters)[:, None]).astype(np.float32)
                stage = replace(schedule, part=(finished / _ROUNDS, (finished + 1) / _ROUNDS))
                documents = Documents(device, features.sequences[rows], clusters, anchors[rows])
                trainer.optimise(Feedback(reader, means).to(device), documents, stage)
    assert centres is not None
    return Trained(LckNfcPredictor(reader.export(), centres), trainer.history)


def _latent_semantics(weights: Sparse, dimensions: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Word vectors, and document vectors of unit length, from an SVD of the corpus's own TF-IDF weights."""
    from sklearn.utils.extmath import randomized_svd

    sample = weights[random.permutation(weights.shape[0])[:_SAMPLED_DOCUMENTS]]
    _, strengths, axes = randomized_svd(sample, dimensions, n_iter=4, random_state=random.integers(2**31))
    axes = np.pad(axes.T * (strengths > 1e-4), ((0, 0), (0, dimensions - len(strengths))))
    words = unit_rows(axes) * _WORD_SCALE * np.sqrt(len(strengths))
    return words.astype(np.float32), unit_rows(weights @ axes).astype(np.float32)


ALGORITHM = Algorithm(
    summary="BiLSTM and CNN features over word order, with k-means' silhouette fed back. An interpretation of LCK-NFC.",
    params=LckNfcParams,
    train=train,
    predictor=LckNfcPredictor,
    uses_gpu=True,
)
