"""Exact search for similar documents."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Integers


class EmbeddingIndex:
    def __init__(self, positions: Integers, vectors: Floats) -> None:
        """`positions` are ascending. A document without an embedding has a row of zeros."""
        self.positions = positions
        self.vectors = vectors
        self._lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))  # `norm` would copy them
        self._absent = np.flatnonzero(self._lengths == 0)
        self._lengths[self._absent] = 1

    def vectors_at(self, positions: Sequence[int] | Integers) -> Floats:
        """Zeros for a document that came after this index was made."""
        wanted = np.array(positions, self.positions.dtype)
        if not len(self.positions):
            return np.zeros((len(wanted), self.vectors.shape[1]), np.float32)
        rows = np.minimum(np.searchsorted(self.positions, wanted), len(self.positions) - 1)
        vectors = self.vectors[rows]
        vectors[self.positions[rows] != wanted] = 0
        return vectors

    def nearest(
        self, vector: Floats, count: int, but: int | None = None, among: Integers | None = None
    ) -> list[tuple[int, float]]:
        """Positions and cosines, the most similar first, leaving out the position `but` and any not in `among`."""
        if not vector.any() or not len(self.positions):
            return []
        cosines = self.vectors @ (vector / np.linalg.norm(vector)) / self._lengths
        cosines[self._absent] = -np.inf
        if but is not None:
            cosines[self.positions == but] = -np.inf
        if among is not None:
            cosines[~np.isin(self.positions, among, kind="table")] = -np.inf
        rows = np.argpartition(cosines, -min(count, len(cosines)))[-count:]
        rows = rows[np.lexsort((rows, -cosines[rows]))]
        rows = rows[np.isfinite(cosines[rows])]
        return list(zip(self.positions[rows].tolist(), cosines[rows].clip(-1, 1).tolist(), strict=True))
