"""Each term of the loss against torch.distributions, on dense inputs."""

import pytest
import torch
from scipy import sparse
from sklearn.metrics import silhouette_samples
from torch.distributions import Categorical, Independent, MixtureSameFamily, MultivariateNormal, Normal, kl_divergence

from models.neural.batches import Documents
from models.neural.layers import Gaussian
from models.neural.losses import guide_loss, nvdm_loss, nvtc_loss, silhouettes, vade_loss

DOCUMENTS, TERMS, DIMENSIONS, K = 7, 11, 5, 4


def bags(counts):
    return next(Documents(torch.device("cpu"), sparse.csr_array(counts.numpy())).in_order(DOCUMENTS))[0]


def normal(gaussian):
    return Independent(Normal(gaussian.mean, gaussian.log_scale.exp()), 1)


def independent_terms(counts, word_logits, posterior, latent, cluster_logits, means, log_prior, targets):
    q_z = normal(posterior)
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
    clusters = {name: inputs[name] for name in ("latent", "cluster_logits", "means", "log_prior")}
    loss = nvtc_loss(counts=bags(counts), word_logits=word_logits, posterior=posterior, **clusters)
    found = guide_loss(targets=inputs["targets"], **clusters) if term == "guide" else getattr(loss, term)
    expected = independent_terms(counts, **inputs)

    def gradients(values):
        return torch.autograd.grad(
            values @ torch.arange(1.0, DOCUMENTS + 1).double(), leaves, retain_graph=True, materialize_grads=True
        )

    torch.testing.assert_close(found, expected[term])
    torch.testing.assert_close(gradients(found), gradients(expected[term]))
    torch.testing.assert_close(-loss.bound, sum(expected.values()) - expected["guide"])


def test_the_baselines_terms():
    torch.manual_seed(0)
    posterior, components = (Gaussian(*torch.randn(2, rows, DIMENSIONS, dtype=torch.double)) for rows in (DOCUMENTS, K))
    counts, word_logits = torch.poisson(torch.ones(DOCUMENTS, TERMS).double()), torch.randn(DOCUMENTS, TERMS).double()
    shared = {"counts": bags(counts), "word_logits": word_logits, "posterior": posterior}
    log_p_x = (counts * word_logits.log_softmax(dim=1)).sum(dim=1)

    origin = torch.zeros(DIMENSIONS).double()
    divergence = kl_divergence(normal(posterior), normal(Gaussian(origin, origin)))
    torch.testing.assert_close(nvdm_loss(**shared).bound, log_p_x - divergence)

    latent, p_y = posterior.sample(), Categorical(logits=torch.randn(K).double())
    vade = vade_loss(**shared, latent=latent, components=components, log_prior=p_y.logits)
    q_y = Categorical(logits=normal(components).log_prob(latent[:, None]) + p_y.logits)
    each = kl_divergence(normal(Gaussian(posterior.mean[:, None], posterior.log_scale[:, None])), normal(components))
    torch.testing.assert_close(vade.reconstruction, -log_p_x)
    torch.testing.assert_close(vade.latent, (q_y.probs * each).sum(dim=1))
    torch.testing.assert_close(vade.category, kl_divergence(q_y, p_y))


def test_silhouettes_are_scikit_learns():
    torch.manual_seed(0)
    clusters = torch.arange(1500) % 3
    points = torch.nn.functional.normalize(torch.randn(1500, 3) + torch.eye(3)[clusters])
    centres = torch.stack([points[clusters == cluster].mean(dim=0) for cluster in range(3)])
    expected = torch.from_numpy(silhouette_samples(points, clusters, metric="cosine")).float()
    # Ours counts a point's distance to itself, one in 500.
    torch.testing.assert_close(silhouettes(points, centres, clusters), expected, atol=3e-3, rtol=0)
