"""Exact search for similar documents."""

import numpy as np

from models.arrays import Floats, Integers


class EmbeddingIndex:
    def __init__(self, positions: Integers, vectors: Floats) -> None:
        """`positions` are ascending. A document without an embedding has a row of zeros."""
        self.positions = positions
        self.vectors = vectors
        self._lengths = np.linalg.norm(vectors, axis=1)
        self._absent = np.flatnonzero(self._lengths == 0)
        self._lengths[self._absent] = 1

    def vector_at(self, position: int) -> Floats:
        vector: Floats = self.vectors[self._row(position)]
        return vector

    def nearest(self, vector: Floats, count: int, but: int | None = None) -> list[tuple[int, float]]:
        """Positions and cosines, the most similar first, leaving out the position `but`."""
        if not vector.any():
            return []
        cosines = self.vectors @ (vector / np.linalg.norm(vector)) / self._lengths
        cosines[self._absent] = -np.inf
        if but is not None:
            cosines[self._row(but)] = -np.inf
        rows = np.argpartition(cosines, -min(count, len(cosines)))[-count:]
        rows = rows[np.lexsort((rows, -cosines[rows]))]
        rows = rows[np.isfinite(cosines[rows])]
        return list(zip(self.positions[rows].tolist(), cosines[rows].clip(-1, 1).tolist(), strict=True))

    def _row(self, position: int) -> int:
        # A Python integer would make NumPy widen the whole array first.
        return int(np.searchsorted(self.positions, self.positions.dtype.type(position)))
