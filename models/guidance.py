"""What steers the search for clusters: the corpus's earlier clusters, and the user's own categories."""

from dataclasses import dataclass, field

import numpy as np

from models.arrays import Floats, Integers, Mask, Sparse


@dataclass(frozen=True)
class Earlier:
    """The earlier clusters of the documents that an algorithm is given."""

    groups: Integers
    is_added: Mask
    category_groups: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Hints:
    """What the caller knows of the texts to train on, and then of any that are outside the sample."""

    earlier: Integers | None = None
    """For each text, its group in the corpus's current model (any numbers from 0 up), or -1."""
    is_added: Mask | None = None
    """The texts that model was not trained on. Their `earlier` is only its prediction."""
    category_rows: list[list[int]] = field(default_factory=list)
    """For each of the options' categories, the rows of its `document_ids`."""
    category_groups: list[int] = field(default_factory=list)
    """For each category, the group in `earlier` that already stands for it, or -1 if it is new or has been changed."""

    def earlier_at(self, rows: Integers) -> Earlier | None:
        if self.earlier is None:
            return None
        is_added = np.zeros(len(rows), bool) if self.is_added is None else self.is_added[rows]
        return Earlier(self.earlier[rows], is_added, self.category_groups)


@dataclass(frozen=True)
class Cues:
    """What the user said of one category, as features."""

    keywords: Sparse
    """(words or phrases, V) counts."""
    examples: Sparse
    """(examples, V) TF-IDF weights."""
    keyword_vector: Floats | None
    """(1, e) for all keywords as one text, where an encoder can read them."""
    example_vectors: Floats | None
    """(examples, e), with zeros for an example that has no vector."""


@dataclass(frozen=True)
class Guide:
    earlier: Earlier | None = None
    categories: list[Cues] = field(default_factory=list)
