"""LCK-NFC's network: a BiLSTM and then a convolution over a document's terms, and the two losses that it trains on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats
from models.neural.layers import fast_products, to_numpy
from models.neural.losses import silhouettes
from models.neural.serving import SavedReader

_STATE_WIDTH = 32
_WINDOW = 3
_WORD_DROPOUT = 0.3


class Reader(nn.Module):
    """From sequences of terms, padded with -1, to features of unit length."""

    def __init__(self, word_vectors: Floats) -> None:
        super().__init__()
        width = word_vectors.shape[1]
        self.word_vectors = nn.Parameter(torch.from_numpy(word_vectors), requires_grad=False)
        # Two LSTMs, because a bidirectional one needs packed sequences, which are several times slower on a CPU.
        self.onward, self.backward = (nn.LSTM(width, _STATE_WIDTH, batch_first=True) for _ in range(2))
        self.filters = nn.Linear(_WINDOW * (width + 2 * _STATE_WIDTH), width)
        with torch.no_grad():
            # The filters begin by passing on the middle term's vector, so that the features begin as LSA's.
            self.filters.weight *= 0.1
            self.filters.weight[:, width + 2 * _STATE_WIDTH :][:, :width] += torch.eye(width)
            self.filters.bias.zero_()

    def forward(self, sequences: Tensor) -> Tensor:
        lengths = (sequences >= 0).sum(dim=1, keepdim=True)
        places, is_term = torch.arange(sequences.shape[1], device=sequences.device), (sequences >= 0)[:, :, None]
        words = self.word_vectors[sequences.long()] * is_term
        words = functional.dropout1d(words, _WORD_DROPOUT, self.training)
        rows = torch.arange(len(words), device=words.device)[:, None]
        mirrored = torch.where(places < lengths, lengths - 1 - places, places)
        onward, backward = self.onward(words)[0], self.backward(words[rows, mirrored])[0][rows, mirrored]
        states = functional.pad(torch.cat([words, onward, backward], dim=2) * is_term, (0, 0, 1, 1))
        with fast_products(self, words.device):
            filtered = self.filters(torch.cat([states[:, :-2], states[:, 1:-1], states[:, 2:]], dim=2))
        return functional.normalize((filtered.float().tanh() * is_term).sum(dim=1), eps=1e-6)

    def export(self) -> SavedReader:
        def stacked(lstm: nn.LSTM) -> Floats:
            inputs, states, bias, second_bias = map(to_numpy, lstm.parameters())
            return np.vstack([inputs.T, states.T, bias + second_bias])

        filters = np.vstack([to_numpy(self.filters.weight).T, to_numpy(self.filters.bias)])
        return SavedReader(to_numpy(self.word_vectors), stacked(self.onward), stacked(self.backward), filters)


@dataclass(frozen=True)
class FeedbackLoss:
    silhouette: Tensor  # 1 − the silhouette coefficient
    anchor: Tensor  # 1 − the cosine to the document's LSA vector


class Feedback(nn.Module):
    """The silhouette alone would shrink each cluster to a point, so a second term ties the features to the words."""

    centres: Tensor

    def __init__(self, reader: Reader, centres: Floats) -> None:
        super().__init__()
        self.reader = reader
        self.register_buffer("centres", torch.from_numpy(centres))

    def forward(self, sequences: Tensor, clusters: Tensor, anchors: Tensor) -> FeedbackLoss:
        features = self.reader(sequences)
        return FeedbackLoss(1 - silhouettes(features, self.centres, clusters), 1 - (features * anchors).sum(dim=1))
