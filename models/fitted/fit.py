"""The immutable result of training, and the one prediction that serves training and the API."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import softmax

from models.algorithms.interface import Prediction, Predictor
from models.arrays import Floats, Integers
from models.features import Features
from models.featurizer import Featurizer
from models.fitted.assignments import CHOICES, UNASSIGNED, Assignments
from models.fitted.resemblance import Resemblance

_BLOCK = 8192


@dataclass(frozen=True)
class Split:
    """Shares the members of some components out among new ones, by a fit that was trained on those members alone."""

    sources: list[int]
    first_part: int
    """The number of the first new component."""
    fit: "Fit"

    def members(self, assignments: Assignments) -> Integers:
        return np.flatnonzero(np.isin(assignments.component, self.sources))

    def apply(self, assignments: Assignments, members: Integers, parts: Assignments) -> Assignments:
        """`parts` are the members' assignments in this split's fit. One that has none goes to the largest part."""
        before = assignments[members]
        is_source = np.isin(before.components, self.sources)
        inner, shares = parts.components.copy(), parts.probabilities.copy()
        shares[inner[:, 0] < 0, 0] = 1 / len(self.fit.columns)
        inner[inner[:, 0] < 0, 0] = 0
        shares *= (before.probabilities * is_source).sum(axis=1, keepdims=True)
        components = np.hstack([np.where(inner < 0, UNASSIGNED, inner + self.first_part), before.components])
        components[:, CHOICES:][is_source] = UNASSIGNED
        probabilities = np.where(components < 0, 0, np.hstack([shares, before.probabilities]))
        # The best part stays first, though its share may now be below another cluster's.
        order = np.where(components < 0, np.inf, -probabilities)
        order[:, 0] = -np.inf
        order = np.argsort(order, axis=1, kind="stable")[:, :CHOICES]
        changed = {name: getattr(assignments, name).copy() for name in ("components", "probabilities", "typicality")}
        changed["components"][members] = np.take_along_axis(components, order, axis=1)
        changed["probabilities"][members] = np.take_along_axis(probabilities, order, axis=1)
        changed["typicality"][members] = parts.typicality
        return replace(assignments, **changed)


@dataclass(frozen=True)
class Fit:
    algorithm: str
    featurizer: Featurizer
    predictor: Predictor
    columns: Integers
    """For each component, the largest first, its column of the predictor's logits. Empty ones are left out."""
    resemblance: Resemblance
    splits: list[Split] = field(default_factory=list)

    def predict(self, texts: Sequence[str], vectors: Floats | None = None) -> Assignments:
        features = self.featurizer.transform(texts, vectors)
        assignments = self.assign(features, predict_in_blocks(self.predictor, features))
        for split in self.splits:
            if len(members := split.members(assignments)):
                parts = split.fit.predict(
                    [texts[row] for row in members], None if vectors is None else vectors[members]
                )
                assignments = split.apply(assignments, members, parts)
        return assignments

    def assign(self, features: Features, predictions: Iterable[Prediction]) -> Assignments:
        blocks = zip(_blocks(len(features)), predictions, strict=True)
        return Assignments.joined([self._assign_block(features[rows], prediction) for rows, prediction in blocks])

    def _assign_block(self, features: Features, prediction: Prediction) -> Assignments:
        probabilities = softmax(prediction.logits[:, self.columns], axis=1)
        ranked = np.argsort(-probabilities, axis=1, kind="stable")[:, :CHOICES]
        missing = (0, 0), (0, CHOICES - ranked.shape[1])
        probabilities = np.pad(np.take_along_axis(probabilities, ranked, axis=1), missing)
        ranked = np.pad(ranked, missing, constant_values=UNASSIGNED)
        to_cluster = self.resemblance.to_cluster(features, ranked[:, 0])
        fits = self.resemblance.fits(features, to_cluster)
        has_content = features.content_words > 0
        # With no known word, only a vector that lies close to training documents is something to go on.
        placed = features.has_terms | (has_content & fits) | (self.featurizer.encoder == "provided")
        return Assignments(
            components=np.where(placed[:, None], ranked, UNASSIGNED),
            probabilities=probabilities * placed[:, None],
            fits=fits & placed & (True if prediction.outliers is None else ~prediction.outliers),
            typicality=probabilities[:, 0] * (0.99 * to_cluster + 0.01) * placed,
            reasons=np.select([placed, features.is_blank, ~has_content], [0, 1, 2], default=3),
            embeddings=np.where(placed[:, None], prediction.embeddings, np.float32(0)),
        )


def predict_in_blocks(predictor: Predictor, features: Features) -> Iterator[Prediction]:
    """A whole corpus's hidden layers would not fit in memory."""
    return (predictor.predict(features[rows]) for rows in _blocks(len(features)))


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]
