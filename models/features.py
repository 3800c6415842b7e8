"""What the algorithms see of a text: its terms and, for some corpora, a dense vector."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.arrays import Floats, Integers, Mask, Sparse


@dataclass(frozen=True)
class Features:
    counts: Sparse  # (documents, terms)
    weights: Sparse  # (documents, terms), TF-IDF rows of unit length
    content_words: Integers  # how many each document has, in the vocabulary or not
    vectors: Floats | None  # (documents, e), centred on the corpus, of unit length
    sequences: Integers  # (documents, `Params.sequence_length`): the first terms in their order, then -1
    is_blank: Mask  # nothing but white space

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    def __getitem__(self, rows: Integers | slice) -> Self:
        return type(self)(*(None if part is None else part[rows] for part in vars(self).values()))  # type: ignore[arg-type]

    @property
    def has_terms(self) -> Mask:
        return np.array(np.diff(self.counts.indptr), bool)
