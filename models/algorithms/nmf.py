"""Non-negative factorisation of the TF-IDF matrix. A document's cluster is its largest topic."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats
from models.classical.descent import DescentParams, descend
from models.classical.folding import fold_in, lifts, proportions
from models.classical.squares import least_squares_parts, squared_steps
from models.classical.start import StartParams
from models.features import Features


class NmfParams(StartParams, DescentParams):
    loss: Literal["squared", "kl"] = Field("squared", description="Squared error, or generalised KL divergence.")


@dataclass(frozen=True)
class NmfPredictor:
    topics: Floats  # (terms, k), with columns of sum 1
    overlaps: Floats | None
    """(k, k) products of the topics, for the squared loss; None for KL."""

    def predict(self, features: Features) -> Prediction:
        if self.overlaps is None:
            return proportions(fold_in(features.weights, self.topics))
        return proportions(least_squares_parts(features.weights, self.topics, self.overlaps))


def train(task: Task, params: NmfParams) -> Trained:
    from models.classical.divergence import multiplicative_steps
    from models.classical.factors import first_factors, reconstruction_errors

    rows, is_squared = task.features.weights, params.loss == "squared"
    parts, topics = first_factors(task, params)
    steps = (squared_steps if is_squared else multiplicative_steps)(rows, parts, topics)
    history = descend(steps, f"{params.loss}_error", params, task.progress)
    metrics = reconstruction_errors(rows, parts, topics)
    topics /= np.maximum(topics.sum(axis=0, dtype=np.float64), 1e-9)
    overlaps = np.matmul(topics.T, topics, dtype=np.float64) if is_squared else None
    return Trained(NmfPredictor(topics, overlaps), history, metrics, lifts(topics, rows))


ALGORITHM = Algorithm(
    summary="Non-negative matrix factorisation, by squared error or KL divergence. Embeddings are topic proportions.",
    params=NmfParams,
    train=train,
    predictor=NmfPredictor,
    has_dimension_topics=True,
)
