"""k-means, hard or fuzzy, on the documents' LSA, joined with their encoder vectors where they have some."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import softmax

from models.algorithms.interface import Algorithm, Prediction, Trained
from models.algorithms.task import Task
from models.arrays import Floats, Integers, membership
from models.classical.descent import DescentParams, descend
from models.classical.means import fuzzy_steps, hard_steps, log_memberships, squared_distances
from models.classical.start import best_of_tries
from models.copies import thin_out_near_copies
from models.features import Features
from models.warm_start.space import fit_bases, project

# Hard k-means has no probabilities of its own, so its confidence is a fuzzy membership.
_HARD_FUZZINESS = 1.1


class KmeansParams(DescentParams):
    assignment: Literal["hard", "fuzzy"] = Field("hard", description="Whether a document pulls one centre or all.")
    fuzziness: float = Field(
        1.05, ge=1.01, le=3, description="The exponent m of fuzzy k-means. From about 1.2, centres of texts coincide."
    )

    @property
    def reads_vectors(self) -> bool:
        return True


@dataclass(frozen=True)
class KmeansPredictor:
    word_basis: Floats
    joint_basis: Floats
    centres: Floats  # (k, dimensions)
    fuzziness: float

    def predict(self, features: Features) -> Prediction:
        points = project(features.weights, features.vectors, self.word_basis, self.joint_basis)
        # In double precision, because BLAS rounds a row differently in batches of different sizes.
        distances = squared_distances(points.astype(np.float64), self.centres.astype(np.float64))
        return Prediction(log_memberships(distances, self.fuzziness), points)


def train(task: Task, params: KmeansParams) -> Trained:
    from models.classical.factors import reconstruction_errors

    weights, vectors, random = task.features.weights, task.features.vectors, np.random.default_rng(task.seed)
    bases = fit_bases(weights, vectors, random)
    every_point = project(weights, vectors, *bases)
    points = every_point if vectors is None else every_point[_without_floods(task, random)]
    members = membership(best_of_tries(points, task.k, random))
    centres = members @ points / members.sum(axis=1)[:, None]
    is_fuzzy = params.assignment == "fuzzy"
    fuzziness = params.fuzziness if is_fuzzy else _HARD_FUZZINESS
    steps = fuzzy_steps(points, centres, fuzziness) if is_fuzzy else hard_steps(points, centres)
    history = descend(steps, "squared_distance", params, task.progress)

    # As a factorisation, a document is its memberships times the clusters' mean TF-IDF rows.
    logs = log_memberships(squared_distances(every_point, centres), fuzziness)
    shares = softmax(logs, axis=1) if is_fuzzy else np.eye(len(centres), dtype=np.float32)[logs.argmax(axis=1)]
    means = weights.T @ shares / np.maximum(shares.sum(axis=0), 1e-9)
    return Trained(KmeansPredictor(*bases, centres, fuzziness), history, reconstruction_errors(weights, shares, means))


def _without_floods(task: Task, random: np.random.Generator) -> Integers:
    """The rows to cluster. Alerts that differ in a number differ in their vectors, and would take several centres."""
    features, everything = task.features, np.arange(len(task.features))
    kept, distinct = thin_out_near_copies(features.counts, features.has_terms, np.ones_like(everything), random)
    # With fewer different wordings than clusters, the vectors are what tells the documents apart.
    return np.union1d(kept, everything[~features.has_terms]) if distinct >= task.k else everything


ALGORITHM = Algorithm(
    summary="k-means, hard or fuzzy, on LSA and encoder vectors.",
    params=KmeansParams,
    train=train,
    predictor=KmeansPredictor,
)
