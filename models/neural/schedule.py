"""How long a network trains, and on what batches."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

# Enough for a tiny corpus, whose epochs are a step or two.
_FEWEST_STEPS = 100
_SMALLEST_BATCH = 16


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float = 1e-3
    decay_share: float = 0.6
    """Over this last share of the steps, the learning rate falls in a line to 0."""
    term_weights: Callable[[float], Mapping[str, float]] = field(default=lambda done: {})
    """Given the share of the steps that is done, the loss terms whose weight is not 1."""
    part: tuple[float, float] = (0, 1)
    """Between which shares of the steps to train, where stages share one schedule."""

    def shares(self) -> list[float]:
        """For each step of `part`, the share of all steps that is done before it."""
        return [step / self.steps for step in range(*(int(share * self.steps) for share in self.part))]

    def rate_at(self, done: float) -> float:
        return self.learning_rate * min(1, (1 - done) / self.decay_share)


@dataclass(frozen=True)
class Budget:
    """A default schedule: so many epochs, but more for a tiny corpus and fewer for a huge one."""

    epochs: int
    most_steps: int
    largest_batch: int

    def schedule(self, documents: int, steps: int | None = None) -> Schedule:
        usual = min(max(self.epochs * math.ceil(documents / self.largest_batch), _FEWEST_STEPS), self.most_steps)
        return Schedule(steps or usual, batch_size(documents, self.largest_batch))

    def describe(self) -> str:
        return (
            f"Batches of up to {self.largest_batch} documents to train on. "
            f"By default {self.epochs} epochs, within {_FEWEST_STEPS} to {self.most_steps:,} batches."
        )


def batch_size(documents: int, largest: int) -> int:
    """A tiny corpus is repeated within its batch, each copy with its own noise."""
    return min(largest, max(_SMALLEST_BATCH, documents))
