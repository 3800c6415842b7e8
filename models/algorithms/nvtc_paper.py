"""NVTC's `paper` preset: the recipe as published. docs/papers.md lists what the paper leaves open."""

from dataclasses import dataclass

import numpy as np

from models.algorithms.interface import Prediction, Trained
from models.algorithms.task import Task
from models.algorithms.variational import VariationalParams
from models.arrays import Floats
from models.features import Features
from models.neural.schedule import Budget
from models.neural.serving import SavedEncoder, perceptron

BUDGET = Budget(epochs=10, most_steps=30_000, largest_batch=32)
_ANNEALING_SHARE = 0.6
_CAT = 1
# In fewer steps, random means find no clusters. So for a small corpus they are placed among its embeddings part-way.
_STEPS_TO_FIND_CLUSTERS = 1000
_PLACING_SHARE = 0.7


@dataclass(frozen=True)
class PaperPredictor:
    paper_encoder: SavedEncoder
    classifier: list[Floats]

    def predict(self, features: Features) -> Prediction:
        """q(y|z) at z = μ(x)."""
        latent, _ = self.paper_encoder.posterior(features)
        outliers = self.paper_encoder.reads_nothing(features)
        return Prediction(perceptron(self.classifier, latent), latent.astype(np.float32), outliers)


def train(task: Task, params: VariationalParams, steps: int | None) -> Trained:
    from models.neural.autoencoders import Nvtc
    from models.neural.stages import autoencoding

    with autoencoding(task, params, BUDGET, steps) as stages:
        network = Nvtc(stages.nvdm, task.k)
        if stages.schedule.steps >= _STEPS_TO_FIND_CLUSTERS:
            stages.train(network, term_weights=_annealing)
        else:
            stages.train(stages.nvdm, until=_PLACING_SHARE)
            network.place(stages.cluster())
            stages.train(network)
        return stages.outcome(network, PaperPredictor(network.encoder.export(), network.classifier.export()))


def _annealing(done: float) -> dict[str, float]:
    """A heavier third term keeps q(y|z) unsure at first, so that the clusters do not freeze where they began."""
    return {"category": 1 + _CAT * max(0, 1 - done / _ANNEALING_SHARE)}
