"""The networks' layers in NumPy: they give one result whatever device trained them, and serve without torch."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Integers, Mask, unit_rows
from models.features import Features

LOG_SCALE_START, LOG_SCALE_RANGE = -1, (-6, 2)
_READ_AT_ONCE = 64


@dataclass(frozen=True)
class SavedEncoder:
    """The paper's encoder."""

    word_vectors: Floats  # (modelled terms, 512)
    word_bias: Floats
    layers: list[Floats]

    def posterior(self, features: Features) -> tuple[Floats, Floats]:
        """μ(x) and ln σ(x)."""
        first = features.weights[:, : len(self.word_vectors)] @ self.word_vectors + self.word_bias
        mean, log_scale = np.hsplit(perceptron(self.layers, np.maximum(first, 0)), 2)
        return mean, np.clip(log_scale + LOG_SCALE_START, *LOG_SCALE_RANGE)

    def reads_nothing(self, features: Features) -> Mask:
        """Documents with none of the modelled terms."""
        return np.array(np.diff(features.counts[:, : len(self.word_vectors)].indptr) == 0)


@dataclass(frozen=True)
class SavedReader:
    """`Reader`. Each layer is (inputs + 1, outputs), with the bias as the last row."""

    word_vectors: Floats  # (terms, width)
    onward: Floats  # an LSTM's four gates, from a word's vector and the last state
    backward: Floats
    filters: Floats

    def embed(self, sequences: Integers) -> Floats:
        blocks = np.split(sequences, range(_READ_AT_ONCE, len(sequences), _READ_AT_ONCE))
        return np.vstack([self._embed(block[:, (block >= 0).any(axis=0)].T) for block in blocks])

    def _embed(self, terms: Integers) -> Floats:
        """`terms` is (places, documents)."""
        is_term = (terms >= 0)[:, :, None]
        words = self.word_vectors[terms].astype(np.float64) * is_term
        onward, backward = _lstm(self.onward, words, is_term), _lstm(self.backward, words[::-1], is_term[::-1])[::-1]
        states = np.pad(np.concatenate([words, onward, backward], axis=2), ((1, 1), (0, 0), (0, 0)))
        filtered = perceptron([self.filters], np.concatenate([states[:-2], states[1:-1], states[2:]], axis=2))
        return unit_rows((np.tanh(filtered) * is_term).sum(axis=0))


def _lstm(layer: Floats, words: Floats, is_term: Mask) -> Floats:
    """The state at each place. It stays 0 over padding, so that reading backwards starts at the last term."""
    states = np.zeros((*words.shape[:2], layer.shape[1] // 4))
    state = cell = np.zeros(states.shape[1:])
    for place, word in enumerate(words):
        admit, keep, news, show = np.hsplit(perceptron([layer], np.hstack([word, state])), 4)
        cell = (_sigmoid(keep) * cell + _sigmoid(admit) * np.tanh(news)) * is_term[place]
        state = states[place] = _sigmoid(show) * np.tanh(cell)
    return states


def _sigmoid(values: Floats) -> Floats:
    """NumPy's tanh is vectorised, and SciPy's `expit` is not."""
    shares: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return shares


def perceptron(layers: list[Floats], values: Floats) -> Floats:
    """In double precision, because BLAS rounds a row differently in batches of different sizes."""
    values = values.astype(np.float64, copy=False)
    for depth, layer in enumerate(layers):
        values = (np.maximum(values, 0) if depth else values) @ layer[:-1] + layer[-1]
    return values
