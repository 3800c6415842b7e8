"""What an algorithm is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from models.features import Features
from models.guidance import Earlier, Guide

if TYPE_CHECKING:
    from models.warm_start.search import WarmStart

Progress: TypeAlias = Callable[[str, float], None]
"""Takes a stage's name and the fraction that is done."""


@dataclass(frozen=True)
class Task:
    features: Features
    """Documents that each have something to go on."""
    asked_k: int | None
    """None for "auto"."""
    seed: int
    progress: Progress
    k_scores: dict[int, float] = field(default_factory=dict)
    """Each k that was tried for "auto", filled in by whatever chooses it."""
    guide: Guide = field(default_factory=Guide)
    category_columns: dict[int, int] = field(default_factory=dict)
    """For each of the guide's categories that matched documents, its cluster, filled in by the warm start."""
    unsampled: Iterable[tuple[Features, Earlier | None]] | None = None
    """The rest of a corpus of which `features` is a sample. It can be read once."""

    @cached_property
    def k(self) -> int:
        """As asked, or as the `mixture` algorithm would choose it."""
        return self.asked_k or int(self._search(share=0, quick=True).responsibilities.shape[1])

    def warm_start(self, share: float, quick: bool = False) -> "WarmStart":
        """The leave-one-out mixture's clusters. `share` is its part of the progress bar."""
        from models.warm_start.streaming import refined

        found = self._search(share, quick)
        if self.unsampled is not None:
            found = refined(found, self.features, self.guide.earlier, self.unsampled)
        self.category_columns.update(found.category_columns)
        return found

    def _search(self, share: float, quick: bool) -> "WarmStart":
        from models.warm_start.search import warm_start

        found = warm_start(
            self.features.weights,
            self.features.vectors,
            self.asked_k,
            self.seed,
            lambda done: self.progress("search", share * done),
            quick=quick,
            guide=self.guide,
        )
        self.k_scores.update(found.k_scores)
        return found
