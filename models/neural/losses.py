"""Each network's loss, term by term. A term has one value for each document, and lower is better."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from models.neural.batches import Bags
from models.neural.layers import Gaussian

_LOG_2_PI = math.log(2 * math.pi)


@dataclass(frozen=True)
class NvdmLoss:
    reconstruction: Tensor  # −Σ_i ln p(x_i|z)
    latent: Tensor  # KL(q(z|x) ‖ N(0, I))

    @property
    def bound(self) -> Tensor:
        """A lower bound on ln p(x), at one sample of z."""
        return -(self.reconstruction + self.latent)


@dataclass(frozen=True)
class MixtureLoss:
    """The three terms of the NVTC paper's Eq. 4, with their signs turned. VaDE's bound has the same three."""

    reconstruction: Tensor  # −Σ_i ln p(x_i|z)
    latent: Tensor  # E_q(y|z) ln q(z|x) / p(z|y)
    category: Tensor  # KL(q(y|z) ‖ p(y))

    @property
    def bound(self) -> Tensor:
        """A lower bound on ln p(x), at one sample of z."""
        return -(self.reconstruction + self.latent + self.category)


@dataclass(frozen=True)
class GuidedLoss(MixtureLoss):
    guide: Tensor  # not in the paper, nor in the bound: see `guide_loss`


def nvdm_loss(*, counts: Bags, word_logits: Tensor, posterior: Gaussian) -> NvdmLoss:
    origin = posterior.mean.new_zeros(1, posterior.mean.shape[1])
    return NvdmLoss(
        reconstruction=-word_log_likelihood(word_logits, counts),
        latent=divergences(posterior, Gaussian(origin, origin))[:, 0],
    )


def nvtc_loss(
    *,
    counts: Bags,
    word_logits: Tensor,  # (documents, decoded terms)
    posterior: Gaussian,
    latent: Tensor,  # (documents, d), drawn from `posterior`
    cluster_logits: Tensor,  # (documents, k): the classifier's q(y|z)
    means: Tensor,  # (k, d)
    log_prior: Tensor,  # (k,)
) -> MixtureLoss:
    """Eq. 4."""
    log_q = cluster_logits.log_softmax(dim=1)
    log_components = component_log_densities(latent, _unit_gaussians(means))
    return MixtureLoss(
        reconstruction=-word_log_likelihood(word_logits, counts),
        latent=gaussian_log_density(posterior, latent) - (log_q.exp() * log_components).sum(dim=1),
        category=(log_q.exp() * (log_q - log_prior)).sum(dim=1),
    )


def guide_loss(*, targets: Tensor, latent: Tensor, cluster_logits: Tensor, means: Tensor, log_prior: Tensor) -> Tensor:
    """−Σ_y t_y (ln q(y|z) + ln p(y|z)), which holds the clusters near the warm start's t, (documents, k)."""
    log_p = (component_log_densities(latent, _unit_gaussians(means)) + log_prior).log_softmax(dim=1)
    return -(targets * (cluster_logits.log_softmax(dim=1) + log_p)).sum(dim=1)


def vade_loss(
    *, counts: Bags, word_logits: Tensor, posterior: Gaussian, latent: Tensor, components: Gaussian, log_prior: Tensor
) -> MixtureLoss:
    """VaDE takes z and y as independent given x, and has no classifier: its q(y|x) is p(y|z) at the sample."""
    log_q = (component_log_densities(latent, components) + log_prior).log_softmax(dim=1)
    return MixtureLoss(
        reconstruction=-word_log_likelihood(word_logits, counts),
        latent=(log_q.exp() * divergences(posterior, components)).sum(dim=1),
        category=(log_q.exp() * (log_q - log_prior)).sum(dim=1),
    )


def silhouettes(points: Tensor, centres: Tensor, clusters: Tensor) -> Tensor:
    """(b − a) / max(a, b), from the mean cosine distances to a point's own cluster and to the nearest other one.

    `points` have unit length, so the mean cosine to a cluster's members is the product with their mean, in `centres`.
    """
    distances = 1 - points @ centres.T
    is_own = clusters[:, None] == torch.arange(len(centres), device=clusters.device)
    own = (distances * is_own).sum(dim=1)
    # 2 is the largest distance, and stands in where there is no other cluster.
    other = distances.masked_fill(is_own, 2.0).amin(dim=1)
    return (other - own) / torch.maximum(own, other).clamp(min=1e-6)


def word_log_likelihood(word_logits: Tensor, counts: Bags) -> Tensor:
    """Σ_i ln p(x_i|z) over each document's words: the softmax of Eq. 5."""
    each = counts.values * word_logits.log_softmax(1, counts.values.dtype)[counts.documents, counts.terms]
    return each.new_zeros(len(word_logits)).index_add(0, counts.documents, each)


def gaussian_log_density(gaussian: Gaussian, point: Tensor) -> Tensor:
    standard = (point - gaussian.mean) * torch.exp(-gaussian.log_scale)
    return -(0.5 * standard.square() + gaussian.log_scale + 0.5 * _LOG_2_PI).sum(dim=1)


def component_log_densities(latent: Tensor, components: Gaussian) -> Tensor:
    """ln p(z|y), (documents, k)."""
    precisions = torch.exp(-2 * components.log_scale)
    constants = (components.mean.square() * precisions + 2 * components.log_scale + _LOG_2_PI).sum(dim=1)
    return latent @ (components.mean * precisions).T - 0.5 * (latent.square() @ precisions.T + constants)


def divergences(posterior: Gaussian, components: Gaussian) -> Tensor:
    """KL(q(z|x) ‖ p(z|y)) in closed form, (documents, k)."""
    spread = 0.5 * torch.exp(2 * posterior.log_scale) @ torch.exp(-2 * components.log_scale).T
    entropy = (posterior.log_scale + 0.5 * (1 + _LOG_2_PI)).sum(dim=1, keepdim=True)
    return spread - component_log_densities(posterior.mean, components) - entropy


def _unit_gaussians(means: Tensor) -> Gaussian:
    return Gaussian(means, torch.zeros_like(means))
