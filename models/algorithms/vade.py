"""VaDE: an autoencoder is pretrained, a Gaussian mixture is fitted to its embeddings, and then both train together."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.algorithms.variational import MOST_STEPS, VariationalParams
from models.arrays import Floats
from models.features import Features
from models.neural.schedule import Budget
from models.neural.serving import SavedEncoder

BUDGET = Budget(epochs=14, most_steps=8000, largest_batch=256)
_PRETRAINING_SHARE = 0.5


class VadeParams(VariationalParams):
    steps: int | None = Field(None, ge=2, le=MOST_STEPS, description=f"{BUDGET.describe()} Half are pretraining.")


@dataclass(frozen=True)
class VadePredictor:
    encoder: SavedEncoder
    means: Floats  # (k, dimensions)
    log_scales: Floats  # (k, dimensions)
    log_prior: Floats  # (k,)

    def predict(self, features: Features) -> Prediction:
        """ln p(y) + E ln p(z|y) over q(z|x). At μ(x) alone, short texts would all go to the narrowest component."""
        latent, log_scale = self.encoder.posterior(features)
        squares, precisions = np.square(latent) + np.exp(2 * log_scale), np.exp(-2 * self.log_scales.astype(np.float64))
        constants = self.log_prior - (0.5 * np.square(self.means) * precisions + self.log_scales).sum(axis=1)
        logits = latent @ (self.means * precisions).T - 0.5 * squares @ precisions.T + constants
        return Prediction(logits, latent.astype(np.float32), self.encoder.reads_nothing(features))


def train(task: Task, params: VadeParams) -> Trained:
    from models.neural.autoencoders import Vade
    from models.neural.layers import to_numpy
    from models.neural.stages import autoencoding

    with autoencoding(task, params, BUDGET, params.steps) as stages:
        stages.train(stages.nvdm, until=_PRETRAINING_SHARE)
        network = Vade(stages.nvdm, stages.cluster())
        stages.train(network)
        components = network.components()
        prior = (to_numpy(part) for part in (components.mean, components.log_scale, network.log_prior()))
        return stages.outcome(network, VadePredictor(network.encoder.export(), *prior))


ALGORITHM = Algorithm(
    summary="Variational deep embedding: an autoencoder over words with a learned mixture of Gaussians as its prior.",
    params=VadeParams,
    train=train,
    predictor=VadePredictor,
    has_dimension_topics=True,
    uses_gpu=True,
)
