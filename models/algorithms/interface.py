"""What an algorithm gives to the rest of Shoal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from pydantic import BaseModel, ConfigDict

from models.arrays import Floats
from models.features import Features

Progress: TypeAlias = Callable[[str, float], None]
"""Takes a stage's name and the fraction that is done."""


class Params(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Prediction:
    logits: Floats  # (documents, components)
    embeddings: Floats  # (documents, dimensions)


class Predictor(Protocol):
    """A dataclass whose fields are arrays or lists of arrays, which is how it is saved."""

    def predict(self, features: Features) -> Prediction:
        """A document's result never depends on the other documents."""


@dataclass(frozen=True)
class Task:
    features: Features
    """Documents that each have something to go on."""
    k: int | None
    """None leaves the choice to the algorithm."""
    seed: int
    progress: Progress


@dataclass(frozen=True)
class Trained:
    predictor: Predictor
    k_scores: dict[int, float] = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    dimension_weights: Floats | None = None
    """(dimensions, the commonest terms), where each latent dimension is a topic."""


@dataclass(frozen=True)
class Algorithm:
    summary: str
    params: type[Params]
    train: Callable[[Task, Any], Trained]
    """Imports its heavy libraries when called, so that the API starts without them."""
    predictor: type[Predictor]
    has_dimension_topics: bool = False
