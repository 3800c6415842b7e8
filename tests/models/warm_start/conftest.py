from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from models.arrays import Floats, Integers, Sparse, unit_rows


@dataclass(frozen=True)
class Corpus:
    weights: Sparse
    vectors: Floats
    labels: Integers


@pytest.fixture
def corpus() -> Callable[..., Corpus]:
    """Draws subjects of the given sizes. Half of a text is its subject's 30 words, and half is 200 shared ones."""

    def draw(sizes: Sequence[int], seed: int = 0) -> Corpus:
        rng = np.random.default_rng(seed)
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        n = len(labels)
        words = np.hstack(
            [rng.integers(200, size=(n, 10)), 200 + 30 * labels[:, None] + rng.integers(30, size=(n, 10))]
        )
        present = np.zeros((n, 200 + 30 * len(sizes)), np.float32)
        np.put_along_axis(present, words, 1, axis=1)
        vectors = np.eye(48)[labels] + 0.12 * rng.standard_normal((n, 48))
        vectors = unit_rows(vectors - vectors.mean(axis=0)).astype(np.float32)
        return Corpus(sparse.csr_array(unit_rows(present)), vectors, labels)

    return draw
