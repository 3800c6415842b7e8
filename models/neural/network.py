"""NVTC's network: the paper's Figure 2, built so that it begins where the warm start ended."""

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from models.arrays import Floats, Sparse
from models.neural.axes import first_means, offset_basis
from models.neural.batches import Batch, Documents
from models.neural.layers import Decoder, Encoder, Gaussian, Perceptron
from models.neural.losses import NvtcLoss, nvtc_loss

_WORD_VECTOR_WIDTH = 64
_HIDDEN_WIDTH = 256
_WORD_DROPOUT = 0.3


class NvtcNetwork(nn.Module):
    log_prior: Tensor
    offset_basis: Tensor

    def __init__(self, documents: Documents, dimensions: int, random: np.random.Generator) -> None:
        super().__init__()
        k, terms = documents.start.shape[1], documents.counts.shape[1]
        word_vectors = 0.1 * torch.randn(terms, _WORD_VECTOR_WIDTH)
        self.encoder = Encoder(word_vectors, documents.points.shape[1], [_HIDDEN_WIDTH], dimensions, _WORD_DROPOUT)
        self.decoder = Decoder(dimensions, _log_shares(documents.counts))
        self.classifier = Perceptron([dimensions, _HIDDEN_WIDTH, k])
        self.means = nn.Parameter(torch.from_numpy(first_means(k, dimensions, random)))
        # The paper's p(y) is uniform, which would even out clusters that really differ in size.
        self.register_buffer("log_prior", _log_shares(documents.targets))
        with threadpool_limits(1, "blas"):  # On matrices this small, threads only wait for each other.
            basis = offset_basis(documents.start, documents.points, dimensions, random)
        self.register_buffer("offset_basis", torch.from_numpy(basis))

    def shortcut(self) -> Tensor:
        """(k + e, dimensions): takes the warm start's probabilities and point to a first guess at z."""
        return self.offset_basis + nn.functional.pad(self.means, (0, 0, 0, len(self.offset_basis) - len(self.means)))

    def posterior(self, batch: Batch) -> Gaussian:
        """q(z|x). The encoder learns a correction to the first guess."""
        correction = self.encoder(batch.weights, batch.points)
        guess = torch.cat([batch.start, batch.points], dim=1) @ self.shortcut()
        return Gaussian(guess + correction.mean, correction.log_scale)

    def cluster_logits(self, latent: Tensor) -> Tensor:
        """q(y|z). The classifier learns a correction to ln p(z|y), less the part that all y share."""
        logits: Tensor = self.classifier(latent) + latent @ self.means.T - 0.5 * self.means.square().sum(dim=1)
        return logits

    def forward(self, batch: Batch) -> NvtcLoss:
        posterior = self.posterior(batch)
        latent = posterior.sample()
        return nvtc_loss(
            counts=batch.counts,
            word_logits=self.decoder(latent),
            posterior=posterior,
            latent=latent,
            cluster_logits=self.cluster_logits(latent),
            means=self.means,
            log_prior=self.log_prior,
            targets=batch.targets,
        )


def _log_shares(matrix: Sparse | Floats) -> Tensor:
    totals = matrix.sum(axis=0) + 0.1
    return torch.from_numpy(np.log(totals / totals.sum())).float()
