"""The documents of a large corpus that are outside training's sample, and are only ever seen a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.copies import thin_out_near_copies
from models.features import Features
from models.guidance import Earlier, Hints


@dataclass(frozen=True)
class Unsampled:
    count: int = 0
    blocks: Iterable[tuple[Sequence[str], Floats | None]] = ()
    """Texts, and the user's vectors if there are any. They are read once."""

    def reporting(self, blocks: Iterable[Features], progress: Callable[[float], None]) -> Iterator[Features]:
        """Passes these documents' features on, and reports the share of them that is done."""
        done = 0
        for features in blocks:
            yield features
            done += len(features)
            progress(done / self.count)


def to_learn_from(
    blocks: Iterable[Features], hints: Hints, first_row: int, is_provided: bool, seed: int
) -> Iterator[tuple[Features, Earlier | None]]:
    """Of each block the documents with something to go on, with floods of copies thinned out."""
    random = np.random.default_rng(seed)
    for features in blocks:
        told_by = features.vectors if is_provided else features.counts
        rows, _ = thin_out_near_copies(told_by, features.has_terms | is_provided, np.ones(len(features), int), random)
        yield features[rows], hints.earlier_at(first_row + rows)
        first_row += len(features)
