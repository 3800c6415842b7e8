"""The encoder q(z|x), the decoder p(x|z) and the perceptron that they and the classifier q(y|z) are made of.

A `gain` is a fixed factor on a layer's weights. Adam moves every weight at about one speed, so the gain sets how fast
the layer learns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats, Sparse
from models.neural.batches import Bags
from models.neural.serving import LOG_SCALE_RANGE, LOG_SCALE_START


class Perceptron(nn.Module):
    """Linear layers with a ReLU between each two."""

    def __init__(self, widths: Sequence[int], gain: float = 1) -> None:
        super().__init__()
        self.layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
        self.registered = nn.ModuleList(self.layers)
        self.gain = gain

    def forward(self, values: Tensor) -> Tensor:
        for depth, layer in enumerate(self.layers):
            values = self.gain * layer(values.relu() if depth else values)
        return values

    def export(self) -> list[Floats]:
        """For each layer, (inputs + 1, outputs) with the bias as the last row."""
        return [self.gain * np.vstack([to_numpy(layer.weight).T, to_numpy(layer.bias)]) for layer in self.layers]


@dataclass(frozen=True)
class Gaussian:
    """With diagonal covariance. A row is a document's q(z|x), or a component's p(z|y)."""

    mean: Tensor  # (rows, d)
    log_scale: Tensor  # (rows, d)

    @classmethod
    def from_outputs(cls, outputs: Tensor) -> Self:
        """From an encoder's last layer, (documents, 2 d)."""
        mean, log_scale = outputs.chunk(2, dim=1)
        return cls(mean, (log_scale + LOG_SCALE_START).clamp(*LOG_SCALE_RANGE))

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * self.log_scale.exp()

    def side_by_side(self) -> Tensor:
        return torch.cat([self.mean, self.log_scale], dim=1)


class WordLayer(nn.Module):
    """A dense layer over a bag of words. It sums a vector for each of a document's terms, so the input stays sparse."""

    def __init__(self, vectors: Tensor, dropout: float, gain: float = 1) -> None:
        super().__init__()
        self.vectors = nn.Parameter(vectors / gain)
        self.dropout, self.gain = dropout, gain

    def forward(self, weights: Bags) -> Tensor:
        kept = self.gain * functional.dropout(weights.values, self.dropout, self.training)
        return functional.embedding_bag(
            weights.terms, self.vectors, weights.offsets, mode="sum", per_sample_weights=kept
        )

    def export(self) -> Floats:
        return self.gain * to_numpy(self.vectors)


class Decoder(nn.Module):
    """p(x|z) of Eq. 5: batch normalisation, then one linear layer whose softmax is a distribution over words."""

    def __init__(self, dimensions: int, counts: Sparse, gain: float = 1) -> None:
        super().__init__()
        self.normalise = nn.BatchNorm1d(dimensions, affine=False)
        self.topics = nn.Parameter(0.02 / gain * torch.randn(dimensions, counts.shape[1]))
        self.bias = nn.Parameter(log_shares(counts))
        self.gain = gain

    def forward(self, latent: Tensor) -> Tensor:
        """Logits, (documents, decoded terms)."""
        normalised = self.gain * self.normalise(latent)
        with fast_products(self, latent.device):
            return torch.addmm(self.bias, normalised, self.topics)

    def export(self) -> Floats:
        """W, (dimensions, decoded terms)."""
        return self.gain * to_numpy(self.topics)


def fast_products(layer: nn.Module, device: torch.device) -> torch.autocast:
    """Matrix products in bfloat16 while the layer trains, where the device is faster at those."""
    return torch.autocast(device.type, torch.bfloat16, layer.training and _has_fast_bfloat16(device))


@cache
def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def log_shares(matrix: Sparse | Floats) -> Tensor:
    """ln of each column's share of the total."""
    totals = matrix.sum(axis=0) + 0.1
    return torch.from_numpy(np.log(totals / totals.sum())).float()


def to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()
