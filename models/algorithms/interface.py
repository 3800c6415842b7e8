"""What an algorithm gives to the rest of Shoal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from models.algorithms.task import Task
from models.arrays import Floats, Mask
from models.features import Features


class Params(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @property
    def reads_vectors(self) -> bool:
        """Whether `Features.vectors` is of use. If not, no encoder runs."""
        return False

    @property
    def sequence_length(self) -> int:
        """How many of a document's terms `Features.sequences` holds."""
        return 0

    @property
    def takes_guidance(self) -> bool:
        """Whether it starts from `Task.warm_start`, and so follows the user's categories and earlier clusters."""
        return False


@dataclass(frozen=True)
class Prediction:
    logits: Floats  # (documents, components)
    embeddings: Floats  # (documents, dimensions), with no columns where the algorithm has no embeddings
    outliers: Mask | None = None
    """Documents that the algorithm would rather put in none of its components."""


class Predictor(Protocol):
    """A dataclass of arrays, lists of arrays, JSON values and such dataclasses, which is how it is saved."""

    def predict(self, features: Features) -> Prediction:
        """A document's result never depends on the other documents."""


@dataclass(frozen=True)
class Trained:
    predictor: Predictor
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
    has_embeddings: bool = True
    has_dimension_topics: bool = False
    uses_gpu: bool = False
    """Whether its jobs wait in the GPU queue."""
    other_predictors: tuple[type[Predictor], ...] = ()
    """Where some params give another kind of predictor. A saved one is known by its fields' names."""
