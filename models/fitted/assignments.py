"""Where a fit puts texts, as arrays and as the store's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from models.arrays import Floats, Integers, Mask

UNASSIGNED = -1
REASONS = (None, "empty_text", "no_content_words", "no_known_words")
CHOICES = 3
_RANKS = 1_000_000


@dataclass(frozen=True)
class Assignments:
    """Each array has a row for each text. An unassigned text has zeros and a reason."""

    components: Integers  # (texts, 3): the likeliest, then the alternatives, or -1 where there are no more
    probabilities: Floats  # of those components
    fits: Mask
    typicality: Floats  # from 0 to 1; orders the members of a cluster
    reasons: Integers  # indices into REASONS
    embeddings: Floats

    def __getitem__(self, rows: Integers | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]]) -> Self:
        """The inverse of `rows`, and so without embeddings."""
        numbers = np.array([row[:8] for row in rows], np.float64)
        components = np.nan_to_num(numbers[:, 0:6:2], nan=UNASSIGNED).astype(int)
        reasons = np.array([REASONS.index(row[8]) for row in rows])
        typicality = 1 - (numbers[:, 7] + 0.5) / _RANKS
        embeddings = np.empty((len(rows), 0), np.float32)
        return cls(components, np.nan_to_num(numbers[:, 1:6:2]), numbers[:, 6] > 0, typicality, reasons, embeddings)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """For each text: three times a component and its probability, or None; then `fits`, a rank and a reason.

        Lower ranks are more typical.
        """
        places = np.full((len(self.fits), 2 * CHOICES), None)
        places[:, 0::2], places[:, 1::2] = self.components, self.probabilities.round(4)
        places[np.repeat(self.components < 0, 2, axis=1)] = None
        ranks = ((1 - self.typicality) * _RANKS).astype(int)
        reasons = (REASONS[reason] for reason in self.reasons)
        return zip(*places.T, self.fits.tolist(), ranks.tolist(), reasons, strict=True)

    @property
    def component(self) -> Integers:
        return self.components[:, 0]
