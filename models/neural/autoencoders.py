"""The NVTC paper's encoder and decoder, and the three models that it compares on them. They differ in p(z) alone."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import Sparse
from models.neural.batches import Bags
from models.neural.gaussians import Clusters
from models.neural.layers import Decoder, Gaussian, Perceptron, WordLayer, fast_products, to_numpy
from models.neural.losses import MixtureLoss, NvdmLoss, nvdm_loss, nvtc_loss, vade_loss
from models.neural.schedule import Schedule
from models.neural.serving import SavedEncoder

_ENCODER_WIDTHS = 512, 1024, 512
_CLASSIFIER_WIDTH = 256
_PLACED_MARGIN = 10
# At Adam's 1e-3 the wide layers change too fast, and the words' vectors and the means too slowly.
_WORD_GAIN, _HIDDEN_GAIN, _DECODER_GAIN, _MEANS_GAIN = 2, 0.05, 4, 10


def pace_of(schedule: Schedule) -> float:
    """A factor on the gains: larger batches bear larger steps, and a short schedule needs them."""
    return math.sqrt(max(schedule.batch_size / 32, 1, 1000 / max(schedule.steps, 50)))


class Encoder(nn.Module):
    """q(z|x)."""

    def __init__(self, terms: int, dimensions: int, dropout: float, pace: float) -> None:
        super().__init__()
        vectors = 0.1 * torch.randn(terms, _ENCODER_WIDTHS[0] // 2)
        self.words = WordLayer(torch.cat([vectors, -vectors], dim=1), dropout, pace * _WORD_GAIN)
        self.word_bias = nn.Parameter(torch.zeros(_ENCODER_WIDTHS[0]))
        self.hidden = Perceptron([*_ENCODER_WIDTHS, 2 * dimensions], pace * _HIDDEN_GAIN)
        self.dimensions = dimensions
        self._start_linear()

    @torch.no_grad()
    def _start_linear(self) -> None:
        """Random weights in pairs of opposite sign. As relu(a) − relu(−a) = a, the encoder begins as a linear map.

        From independent weights, it learns to use a few dimensions and then takes many epochs for each further one.
        """
        for layer in self.hidden.layers:
            is_last = layer is self.hidden.layers[-1]
            half = nn.init.orthogonal_(torch.empty(layer.out_features // (1 if is_last else 2), layer.in_features // 2))
            rows = torch.cat([half, -half], dim=1) / self.hidden.gain
            layer.weight.copy_(rows if is_last else torch.cat([rows, -rows]))
            layer.bias.zero_()
        self.hidden.layers[-1].weight[self.dimensions :] *= 0.1

    def forward(self, weights: Bags) -> Gaussian:
        first = (self.words(weights) + self.word_bias).relu()
        with fast_products(self, first.device):
            return Gaussian.from_outputs(self.hidden(first).float())

    def export(self) -> SavedEncoder:
        return SavedEncoder(self.words.export(), to_numpy(self.word_bias), self.hidden.export())


class Nvdm(nn.Module):
    """p(z) = N(0, I)."""

    def __init__(self, counts: Sparse, dimensions: int, dropout: float, pace: float) -> None:
        super().__init__()
        self.encoder = Encoder(counts.shape[1], dimensions, dropout, pace)
        # Each dimension's steps add noise to the logits, so more dimensions take smaller ones.
        self.decoder = Decoder(dimensions, counts, pace * _DECODER_GAIN * math.sqrt(50 / max(dimensions, 50)))
        self.pace = pace

    def forward(self, weights: Bags, counts: Bags) -> NvdmLoss:
        posterior = self.encoder(weights)
        return nvdm_loss(counts=counts, word_logits=self.decoder(posterior.sample()), posterior=posterior)


class Nvtc(nn.Module):
    """The paper's Figure 2: p(z|y) = N(μ_y, I), p(y) is uniform, and a classifier gives q(y|z)."""

    log_prior: Tensor

    def __init__(self, base: Nvdm, k: int) -> None:
        super().__init__()
        self.encoder, self.decoder, self.gain = base.encoder, base.decoder, base.pace * _MEANS_GAIN
        self.classifier = Perceptron([self.encoder.dimensions, _CLASSIFIER_WIDTH, k])
        self.means = nn.Parameter(0.1 / self.gain * torch.randn(k, self.encoder.dimensions))
        self.register_buffer("log_prior", torch.full((k,), -math.log(k)))

    @torch.no_grad()
    def place(self, clusters: Clusters) -> None:
        """Moves the means to the clusters, and fits the classifier's last layer to them by least squares."""
        first, last = self.classifier.layers
        hidden = to_numpy(first(self.means.new_tensor(clusters.embeddings)).relu()).astype(np.float64)
        solution = np.linalg.solve(hidden.T @ hidden + np.eye(_CLASSIFIER_WIDTH), hidden.T @ clusters.responsibilities)
        last.weight.zero_()[: len(clusters.means)] = _PLACED_MARGIN * self.means.new_tensor(solution.T)
        self.means[: len(clusters.means)] = self.means.new_tensor(clusters.means / self.gain)

    def forward(self, weights: Bags, counts: Bags) -> MixtureLoss:
        posterior = self.encoder(weights)
        latent = posterior.sample()
        return nvtc_loss(
            counts=counts,
            word_logits=self.decoder(latent),
            posterior=posterior,
            latent=latent,
            cluster_logits=self.classifier(latent),
            means=self.gain * self.means,
            log_prior=self.log_prior,
        )


class Vade(nn.Module):
    """p(z|y) = N(μ_y, σ_y²), and p(y) is learned too. All three start from a mixture fitted to `base`'s embeddings."""

    def __init__(self, base: Nvdm, clusters: Clusters) -> None:
        super().__init__()
        self.encoder, self.decoder, self.gain = base.encoder, base.decoder, base.pace * _MEANS_GAIN / 3
        self.means, self.log_scales, self.prior_logits = (
            nn.Parameter(torch.from_numpy(start / self.gain).float())
            for start in (clusters.means, np.log(clusters.scales), np.log(clusters.shares))
        )

    def components(self) -> Gaussian:
        return Gaussian(self.gain * self.means, self.gain * self.log_scales)

    def log_prior(self) -> Tensor:
        return (self.gain * self.prior_logits).log_softmax(dim=0)

    def forward(self, weights: Bags, counts: Bags) -> MixtureLoss:
        posterior = self.encoder(weights)
        latent = posterior.sample()
        return vade_loss(
            counts=counts,
            word_logits=self.decoder(latent),
            posterior=posterior,
            latent=latent,
            components=self.components(),
            log_prior=self.log_prior(),
        )
