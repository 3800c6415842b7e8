"""NVTC's network: the paper's Figure 2, built so that it begins where the warm start ended."""

import torch
from torch import Tensor, nn

from models.neural.batches import Batch
from models.neural.layers import Decoder, Encoder, Gaussian, Perceptron
from models.neural.losses import NvtcLoss, nvtc_loss

_WORD_VECTOR_WIDTH = 64
_HIDDEN_WIDTH = 256
_WORD_DROPOUT = 0.3


class NvtcNetwork(nn.Module):
    log_prior: Tensor

    def __init__(self, log_frequencies: Tensor, log_prior: Tensor, dense_width: int, dimensions: int) -> None:
        super().__init__()
        word_vectors = 0.1 * torch.randn(len(log_frequencies), _WORD_VECTOR_WIDTH)
        self.encoder = Encoder(word_vectors, dense_width, [_HIDDEN_WIDTH], dimensions, _WORD_DROPOUT)
        self.decoder = Decoder(dimensions, log_frequencies)
        self.classifier = Perceptron([dimensions, _HIDDEN_WIDTH, len(log_prior)])
        self.means = nn.Parameter(_first_means(len(log_prior), dimensions))
        self.register_buffer("log_prior", log_prior)

    def posterior(self, batch: Batch) -> Gaussian:
        """q(z|x). The encoder learns a document's offset from the components that the warm start gave it."""
        offset = self.encoder(batch.weights, batch.dense)
        return Gaussian(offset.mean + batch.start @ self.means, offset.log_scale)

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


def _first_means(k: int, dimensions: int) -> Tensor:
    """One axis for each component where there are enough, so that the first k dimensions begin as their topics."""
    if k <= dimensions:
        return 4 * torch.eye(k, dimensions)
    return 5 * nn.functional.normalize(torch.randn(k, dimensions), dim=1)
