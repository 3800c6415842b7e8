"""Documents as a job reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Self

import numpy as np

from models.arrays import Floats, Integers, Mask
from store.database import Row


@dataclass(frozen=True)
class Inputs:
    versions: Integers
    """(documents, 2): positions and revisions."""
    ids: list[str]
    texts: list[str]
    vectors: Floats | None

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        """From at least one of the store's rows, which may have been read without vectors."""
        column = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
        embeddings = column.get("embedding")
        return cls(
            np.array([column["position"], column["revision"]], np.int32).T,
            list(column["id"]),
            [text or "" for text in column["text"]],
            np.array([np.frombuffer(embedding, "<f4") for embedding in embeddings]) if embeddings else None,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        vectors = [part.vectors for part in parts if part.vectors is not None]
        return cls(
            np.concatenate([np.empty((0, 2), np.int32), *(part.versions for part in parts)]),
            list(chain.from_iterable(part.ids for part in parts)),
            list(chain.from_iterable(part.texts for part in parts)),
            np.concatenate(vectors) if vectors else None,
        )

    def where(self, is_kept: Mask) -> Self:
        flags, vectors = is_kept.tolist(), None if self.vectors is None else self.vectors[is_kept]
        ids, texts = list(compress(self.ids, flags)), list(compress(self.texts, flags))
        return type(self)(self.versions[is_kept], ids, texts, vectors)
