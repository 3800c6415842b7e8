"""The encoder q(z|x), the decoder p(x|z) and the perceptron that they and the classifier q(y|z) are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats
from models.neural.batches import Bags


class Perceptron(nn.Module):
    """Linear layers with a ReLU between each two."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths))

    def forward(self, values: Tensor) -> Tensor:
        for depth, layer in enumerate(self.layers):
            values = layer(values.relu() if depth else values)
        return values

    def export(self) -> list[Floats]:
        """For each layer, (inputs + 1, outputs) with the bias as the last row."""
        linears = [layer for layer in self.layers if isinstance(layer, nn.Linear)]
        return [np.vstack([to_numpy(layer.weight).T, to_numpy(layer.bias)]) for layer in linears]


@dataclass(frozen=True)
class Gaussian:
    mean: Tensor  # (documents, d)
    log_scale: Tensor  # (documents, d)

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * self.log_scale.exp()


class Encoder(nn.Module):
    """q(z|x). The first layer sums a vector for each of a document's terms, so the input stays sparse."""

    def __init__(self, word_vectors: Tensor, dense_width: int, hidden: Sequence[int], dimensions: int, dropout: float):
        super().__init__()
        self.word_vectors = nn.Parameter(word_vectors)
        self.perceptron = Perceptron([word_vectors.shape[1] + dense_width, *hidden, 2 * dimensions])
        self.dropout = dropout

    def forward(self, weights: Bags, dense: Tensor) -> Gaussian:
        kept = functional.dropout(weights.values, self.dropout, self.training)
        words = functional.embedding_bag(
            weights.terms, self.word_vectors, weights.offsets, mode="sum", per_sample_weights=kept
        )
        mean, log_scale = self.perceptron(torch.cat([words, dense], dim=1)).chunk(2, dim=1)
        return Gaussian(mean, (log_scale - 1).clamp(-6, 2))


class Decoder(nn.Module):
    """p(x|z) of Eq. 5: batch normalisation, then one linear layer whose softmax is a distribution over words."""

    def __init__(self, dimensions: int, log_frequencies: Tensor) -> None:
        super().__init__()
        self.normalise = nn.BatchNorm1d(dimensions, affine=False)
        self.topics = nn.Parameter(0.02 * torch.randn(dimensions, len(log_frequencies)))
        self.bias = nn.Parameter(log_frequencies)

    def forward(self, latent: Tensor) -> Tensor:
        """Logits, (documents, decoded terms)."""
        normalised = self.normalise(latent)
        # Most of a step's time goes here, and training does not need the precision.
        with torch.autocast(latent.device.type, torch.bfloat16, self.training and _has_fast_bfloat16(latent.device)):
            return torch.addmm(self.bias, normalised, self.topics)


@cache
def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()
