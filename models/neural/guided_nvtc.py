"""The default NVTC: the paper's Figure 2 with a small encoder, built so that it begins where the warm start ended."""

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from models.arrays import Floats, Sparse
from models.neural.axes import first_means, offset_basis
from models.neural.batches import Bags
from models.neural.layers import Decoder, Gaussian, Perceptron, WordLayer, log_shares
from models.neural.losses import GuidedLoss, guide_loss, nvtc_loss

_WORD_VECTOR_WIDTH = 64
_HIDDEN_WIDTH = 256


class GuidedNvtc(nn.Module):
    log_prior: Tensor
    offset_basis: Tensor

    def __init__(
        self,
        counts: Sparse,  # (documents, decoded terms)
        start: Floats,  # (documents, k): the warm start's prediction
        points: Floats,  # (documents, e): its dense vectors
        targets: Floats,  # (documents, k): the guide's cluster probabilities
        dimensions: int,
        dropout: float,
        random: np.random.Generator,
    ) -> None:
        super().__init__()
        k = start.shape[1]
        self.words = WordLayer(0.1 * torch.randn(counts.shape[1], _WORD_VECTOR_WIDTH), dropout)
        self.encoder = Perceptron([_WORD_VECTOR_WIDTH + points.shape[1], _HIDDEN_WIDTH, 2 * dimensions])
        self.decoder = Decoder(dimensions, counts)
        self.classifier = Perceptron([dimensions, _HIDDEN_WIDTH, k])
        self.means = nn.Parameter(torch.from_numpy(first_means(k, dimensions, random)))
        # The paper's p(y) is uniform, which would even out clusters that really differ in size.
        self.register_buffer("log_prior", log_shares(targets))
        with threadpool_limits(1, "blas"):  # On matrices this small, threads only wait for each other.
            basis = offset_basis(start, points, dimensions, random)
        self.register_buffer("offset_basis", torch.from_numpy(basis))

    def shortcut(self) -> Tensor:
        """(k + e, dimensions): takes the warm start's probabilities and point to a first guess at z."""
        return self.offset_basis + nn.functional.pad(self.means, (0, 0, 0, len(self.offset_basis) - len(self.means)))

    def posterior(self, weights: Bags, start: Tensor, points: Tensor) -> Gaussian:
        """q(z|x). The encoder learns a correction to the first guess."""
        correction = Gaussian.from_outputs(self.encoder(torch.cat([self.words(weights), points], dim=1)))
        guess = torch.cat([start, points], dim=1) @ self.shortcut()
        return Gaussian(guess + correction.mean, correction.log_scale)

    def cluster_logits(self, latent: Tensor) -> Tensor:
        """q(y|z). The classifier learns a correction to ln p(z|y), less the part that all y share."""
        logits: Tensor = self.classifier(latent) + latent @ self.means.T - 0.5 * self.means.square().sum(dim=1)
        return logits

    def forward(self, weights: Bags, counts: Bags, start: Tensor, points: Tensor, targets: Tensor) -> GuidedLoss:
        posterior = self.posterior(weights, start, points)
        latent = posterior.sample()
        clusters = {
            "latent": latent,
            "cluster_logits": self.cluster_logits(latent),
            "means": self.means,
            "log_prior": self.log_prior,
        }
        terms = nvtc_loss(counts=counts, word_logits=self.decoder(latent), posterior=posterior, **clusters)
        return GuidedLoss(**vars(terms), guide=guide_loss(targets=targets, **clusters))
