"""Each term of the loss against torch.distributions, on dense inputs."""

import pytest
import torch
from scipy import sparse
from torch.distributions import Categorical, Independent, MixtureSameFamily, MultivariateNormal, Normal, kl_divergence

from models.neural.batches import Bags
from models.neural.layers import Gaussian
from models.neural.losses import nvtc_loss

DOCUMENTS, TERMS, DIMENSIONS, K = 7, 11, 5, 4


def independent_terms(counts, word_logits, posterior, latent, cluster_logits, means, log_prior, targets):
    q_z = Independent(Normal(posterior.mean, posterior.log_scale.exp()), 1)
    q_y, p_y = Categorical(logits=cluster_logits), Categorical(logits=log_prior)
    p_z_given_y = MultivariateNormal(means, torch.eye(DIMENSIONS, dtype=torch.double))
    log_p_z_given_y = p_z_given_y.log_prob(latent[:, None])
    log_p_y_given_z = log_p_z_given_y + p_y.logits - MixtureSameFamily(p_y, p_z_given_y).log_prob(latent)[:, None]
    words = [torch.arange(TERMS).repeat_interleave(row.long()) for row in counts]
    log_p_x = [
        Categorical(logits=logits).log_prob(each).sum() if len(each) else logits.sum() * 0
        for logits, each in zip(word_logits, words, strict=True)
    ]
    return {
        "reconstruction": -torch.stack(log_p_x),
        "latent": (q_y.probs * (q_z.log_prob(latent)[:, None] - log_p_z_given_y)).sum(dim=1),
        "category": kl_divergence(q_y, p_y),
        "guide": -(targets * (q_y.logits + log_p_y_given_z)).sum(dim=1),
    }


@pytest.mark.parametrize("term", ["reconstruction", "latent", "category", "guide"])
@pytest.mark.parametrize("seed", range(4))
def test_each_term_and_its_gradients(term, seed):
    torch.manual_seed(seed)
    shapes = [(DOCUMENTS, TERMS), (DOCUMENTS, DIMENSIONS), (DOCUMENTS, DIMENSIONS), (DOCUMENTS, K), (K, DIMENSIONS)]
    leaves = [torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in shapes]
    word_logits, mean, log_scale, cluster_logits, means = leaves
    counts = torch.poisson(torch.full((DOCUMENTS, TERMS), 0.7, dtype=torch.double))
    counts[2] = 0
    posterior = Gaussian(mean, log_scale)
    inputs = {
        "word_logits": word_logits,
        "posterior": posterior,
        "latent": posterior.sample(),
        "cluster_logits": cluster_logits,
        "means": means,
        # Seed 0 has the paper's uniform p(y).
        "log_prior": (seed * torch.randn(K, dtype=torch.double)).log_softmax(dim=0),
        "targets": torch.randn(DOCUMENTS, K, dtype=torch.double).softmax(dim=1),
    }
    loss = nvtc_loss(counts=Bags.of(sparse.csr_array(counts.numpy()), torch.device("cpu")), **inputs)
    expected = independent_terms(counts, **inputs)

    def gradients(values):
        return torch.autograd.grad(
            values @ torch.arange(1.0, DOCUMENTS + 1).double(), leaves, retain_graph=True, materialize_grads=True
        )

    torch.testing.assert_close(getattr(loss, term), expected[term])
    torch.testing.assert_close(gradients(getattr(loss, term)), gradients(expected[term]))
    torch.testing.assert_close(loss.negative_bound, sum(expected.values()) - expected["guide"])
