"""The immutable result of training, and the one prediction that serves training and the API."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from models.algorithms.interface import Prediction, Predictor
from models.arrays import Floats, Integers, Mask
from models.features import Features
from models.featurizer import Featurizer
from models.resemblance import Resemblance

UNASSIGNED = -1
REASONS = (None, "empty_text", "no_content_words", "no_known_words")
_ALTERNATIVES = 2
_BLOCK = 8192


@dataclass(frozen=True)
class Assignments:
    """Each array has a row for each text. An unassigned text has zeros and a reason."""

    components: Integers  # (texts, up to 3): the likeliest, then the alternatives
    probabilities: Floats  # of those components
    fits: Mask
    typicality: Floats  # from 0 to 1; orders the members of a cluster
    reasons: Integers  # indices into REASONS
    embeddings: Floats

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """For each text: three times a component and its probability, or None; then `fits`, a rank and a reason.

        Lower ranks are more typical.
        """
        places = np.full((len(self.fits), 2 * (1 + _ALTERNATIVES)), None)
        placed, width = self.component >= 0, 2 * self.components.shape[1]
        places[placed, 0:width:2] = self.components[placed]
        places[placed, 1:width:2] = self.probabilities[placed].round(4)
        ranks = ((1 - self.typicality) * 1e6).astype(int)
        reasons = (REASONS[reason] for reason in self.reasons)
        return zip(*places.T, self.fits.tolist(), ranks.tolist(), reasons, strict=True)

    @property
    def component(self) -> Integers:
        return self.components[:, 0]


@dataclass(frozen=True)
class Fit:
    algorithm: str
    featurizer: Featurizer
    predictor: Predictor
    columns: Integers
    """For each component, the largest first, its column of the predictor's logits. Empty ones are left out."""
    resemblance: Resemblance

    def predict(self, texts: Sequence[str], vectors: Floats | None = None) -> Assignments:
        features = self.featurizer.transform(texts, vectors)
        return self.assign(texts, features, predict_in_blocks(self.predictor, features))

    def assign(self, texts: Sequence[str], features: Features, predictions: Iterable[Prediction]) -> Assignments:
        blocks = zip(_blocks(len(texts)), predictions, strict=True)
        parts = [vars(self._assign_block(texts[rows], features[rows], prediction)) for rows, prediction in blocks]
        return Assignments(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def _assign_block(self, texts: Sequence[str], features: Features, prediction: Prediction) -> Assignments:
        probabilities = softmax(prediction.logits[:, self.columns], axis=1)
        ranked = np.argsort(-probabilities, axis=1, kind="stable")[:, : 1 + _ALTERNATIVES]
        probabilities = np.take_along_axis(probabilities, ranked, axis=1)
        to_cluster = self.resemblance.to_cluster(features, ranked[:, 0])
        fits = self.resemblance.fits(features, to_cluster)
        has_content = features.content_words > 0
        # With no known word, only a vector that lies close to training documents is something to go on.
        placed = features.has_terms | (has_content & fits) | (self.featurizer.encoder == "provided")
        is_blank = np.array([not text or text.isspace() for text in texts])
        return Assignments(
            components=np.where(placed[:, None], ranked, UNASSIGNED),
            probabilities=probabilities * placed[:, None],
            fits=fits & placed & (True if prediction.outliers is None else ~prediction.outliers),
            typicality=probabilities[:, 0] * (0.99 * to_cluster + 0.01) * placed,
            reasons=np.select([placed, is_blank, ~has_content], [0, 1, 2], default=3),
            embeddings=np.where(placed[:, None], prediction.embeddings, np.float32(0)),
        )


def predict_in_blocks(predictor: Predictor, features: Features) -> Iterator[Prediction]:
    """A whole corpus's hidden layers would not fit in memory."""
    return (predictor.predict(features[rows]) for rows in _blocks(len(features)))


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]
