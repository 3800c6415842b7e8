"""NVTC's loss, term by term. Every tensor here has one value for each document."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from models.neural.batches import Bags
from models.neural.layers import Gaussian

_LOG_2_PI = math.log(2 * math.pi)


@dataclass(frozen=True)
class NvtcLoss:
    """The first three are the terms of the paper's Eq. 4 at one sample of z, signed so that lower is better."""

    reconstruction: Tensor  # −Σ_i ln p(x_i|z)
    latent: Tensor  # E_q(y|z) ln q(z|x) / p(z|y)
    category: Tensor  # KL(q(y|z) ‖ p(y))
    guide: Tensor  # −Σ_y t_y (ln q(y|z) + ln p(y|z)), which holds the clusters near the warm start's t

    @property
    def negative_bound(self) -> Tensor:
        return self.reconstruction + self.latent + self.category


def nvtc_loss(
    *,
    counts: Bags,
    word_logits: Tensor,  # (documents, decoded terms)
    posterior: Gaussian,
    latent: Tensor,  # (documents, d), drawn from `posterior`
    cluster_logits: Tensor,  # (documents, k)
    means: Tensor,  # (k, d)
    log_prior: Tensor,  # (k,)
    targets: Tensor,  # (documents, k)
) -> NvtcLoss:
    log_q = cluster_logits.log_softmax(dim=1)
    log_components = component_log_densities(latent, means)
    log_p = (log_components + log_prior).log_softmax(dim=1)
    return NvtcLoss(
        reconstruction=-word_log_likelihood(word_logits, counts),
        latent=gaussian_log_density(posterior, latent) - (log_q.exp() * log_components).sum(dim=1),
        category=(log_q.exp() * (log_q - log_prior)).sum(dim=1),
        guide=-(targets * (log_q + log_p)).sum(dim=1),
    )


def word_log_likelihood(word_logits: Tensor, counts: Bags) -> Tensor:
    """Σ_i ln p(x_i|z) over each document's words."""
    each = counts.values * word_logits.log_softmax(dim=1)[counts.documents, counts.terms]
    return each.new_zeros(len(word_logits)).index_add(0, counts.documents, each)


def gaussian_log_density(gaussian: Gaussian, point: Tensor) -> Tensor:
    standard = (point - gaussian.mean) * torch.exp(-gaussian.log_scale)
    return -(0.5 * standard.square() + gaussian.log_scale + 0.5 * _LOG_2_PI).sum(dim=1)


def component_log_densities(latent: Tensor, means: Tensor) -> Tensor:
    """ln N(z; μ_y, I), (documents, k)."""
    distances = latent.square().sum(dim=1, keepdim=True) - 2 * latent @ means.T + means.square().sum(dim=1)
    return -0.5 * (distances + latent.shape[1] * _LOG_2_PI)
