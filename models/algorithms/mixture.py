"""NVTC's warm start, as an algorithm of its own."""

from dataclasses import dataclass

from models.algorithms.interface import Algorithm, Params, Prediction, Trained
from models.algorithms.task import Task
from models.features import Features
from models.warm_start.mixture import Mixture


class MixtureParams(Params):
    @property
    def reads_vectors(self) -> bool:
        return True

    @property
    def takes_guidance(self) -> bool:
        return True


@dataclass(frozen=True)
class MixturePredictor(Mixture):
    def predict(self, features: Features) -> Prediction:
        return Prediction(*self.score_and_embed(features.weights, features.vectors))


def train(task: Task, _: MixtureParams) -> Trained:
    return Trained(MixturePredictor(**vars(task.warm_start(share=1, quick=True).mixture)))


ALGORITHM = Algorithm(
    summary="A leave-one-out mixture over words and encoder vectors. The fastest; NVTC starts from it.",
    params=MixtureParams,
    train=train,
    predictor=MixturePredictor,
)
