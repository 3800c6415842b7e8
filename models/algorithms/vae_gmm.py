"""The NVTC paper's VAE+GMM: NVDM with NVTC's encoder and decoder, and then a Gaussian mixture over its embeddings."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.algorithms.variational import MOST_STEPS, VariationalParams
from models.features import Features
from models.neural.gaussians import TiedMixture
from models.neural.schedule import Budget
from models.neural.serving import SavedEncoder

BUDGET = Budget(epochs=12, most_steps=8000, largest_batch=256)


class VaeGmmParams(VariationalParams):
    steps: int | None = Field(None, ge=1, le=MOST_STEPS, description=BUDGET.describe())


@dataclass(frozen=True)
class VaeGmmPredictor:
    encoder: SavedEncoder
    mixture: TiedMixture

    def predict(self, features: Features) -> Prediction:
        latent, _ = self.encoder.posterior(features)
        return Prediction(self.mixture.logits(latent), latent.astype(np.float32), self.encoder.reads_nothing(features))


def train(task: Task, params: VaeGmmParams) -> Trained:
    from models.neural.stages import autoencoding

    with autoencoding(task, params, BUDGET, params.steps) as stages:
        stages.train(stages.nvdm)
        return stages.outcome(stages.nvdm, VaeGmmPredictor(stages.nvdm.encoder.export(), stages.cluster().mixture))


ALGORITHM = Algorithm(
    summary="A variational autoencoder over words (NVDM), and then a Gaussian mixture over its embeddings.",
    params=VaeGmmParams,
    train=train,
    predictor=VaeGmmPredictor,
    has_dimension_topics=True,
    uses_gpu=True,
)
