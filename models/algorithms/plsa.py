"""Probabilistic latent semantic analysis of the TF-IDF matrix, by EM. A document's cluster is its largest topic."""

from dataclasses import dataclass

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats
from models.classical.descent import DescentParams, descend
from models.classical.folding import fold_in, lifts, proportions
from models.classical.start import StartParams
from models.features import Features


class PlsaParams(StartParams, DescentParams):
    pass


@dataclass(frozen=True)
class PlsaPredictor:
    topics: Floats  # (terms, k): p(term | topic)

    def predict(self, features: Features) -> Prediction:
        return proportions(fold_in(features.weights, self.topics))


def train(task: Task, params: PlsaParams) -> Trained:
    from models.classical.divergence import plsa_steps
    from models.classical.factors import first_factors, reconstruction_errors

    rows = task.features.weights
    parts, topics = first_factors(task, params)
    history = descend(plsa_steps(rows, parts, topics), "kl_error", params, task.progress)
    return Trained(PlsaPredictor(topics), history, reconstruction_errors(rows, parts, topics), lifts(topics, rows))


ALGORITHM = Algorithm(
    summary="Probabilistic latent semantic analysis, by EM from k-means. Embeddings are topic proportions.",
    params=PlsaParams,
    train=train,
    predictor=PlsaPredictor,
    has_dimension_topics=True,
)
