"""NVTC's warm start, as an algorithm of its own."""

from dataclasses import dataclass

from models.algorithms.interface import Algorithm, Params, Prediction, Task, Trained
from models.features import Features
from models.warm_start.mixture import Mixture


class MixtureParams(Params):
    pass


@dataclass(frozen=True)
class MixturePredictor(Mixture):
    def predict(self, features: Features) -> Prediction:
        return Prediction(*self.score_and_embed(features.weights, features.vectors))


def train(task: Task, _: MixtureParams) -> Trained:
    from models.warm_start.search import warm_start

    features = task.features
    start = warm_start(
        features.weights, features.vectors, task.k, task.seed, lambda done: task.progress("search", done), quick=True
    )
    return Trained(MixturePredictor(**vars(start.mixture)), start.k_scores)


ALGORITHM = Algorithm(
    summary="A leave-one-out mixture over words and encoder vectors. The fastest; NVTC starts from it.",
    params=MixtureParams,
    train=train,
    predictor=MixturePredictor,
)
