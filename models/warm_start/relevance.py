"""Weighs each word by how far it keeps to one subject.

Inverse document frequency cannot tell a subject's common word from a greeting, a header field or a signature, and
such words make clusters of their own. Unlike the subject's word, they turn up all over the corpus.
"""

import numpy as np
from scipy import sparse

from models.arrays import Floats, Sparse
from models.warm_start.backend import CPU, Backend

_LEAST_RELEVANCE = 0.002
_WEIGHT_POWER = 0.75
_RELEVANCE_POWER = 0.3


def word_relevance(weights: Sparse, points: Floats, backend: Backend = CPU) -> Floats:
    """(V,) the weighted mean cosine between two different documents that hold the word.

    The points (n, d) are centred and of unit length, so a word that is spread evenly comes out near 0.
    """
    own_pairs = weights.power(2).sum(axis=0)
    cosines = np.square(backend.get(backend.put(weights.T) @ backend.put(points))).sum(axis=1) - own_pairs
    pairs = np.square(weights.sum(axis=0)) - own_pairs
    means: Floats = np.divide(cosines, pairs, out=np.zeros_like(pairs), where=pairs > 1e-5)
    return np.clip(means, _LEAST_RELEVANCE, 1)


def emphasise(weights: Sparse, relevance: Floats) -> Sparse:
    """The weights (n, V) scaled by their words' relevance (V,), each row at unit length.

    Relevance does part of the job of inverse document frequency, so the weights themselves are flattened a little.
    """
    values = weights.data**_WEIGHT_POWER * (relevance**_RELEVANCE_POWER)[weights.indices]
    squares = sparse.csr_array((values**2, weights.indices, weights.indptr), shape=weights.shape)
    values /= np.repeat(np.sqrt(squares.sum(axis=1)), np.diff(weights.indptr))
    return sparse.csr_array((values, weights.indices, weights.indptr), shape=weights.shape)
