import numpy as np
import pytest
import torch

from models.neural import training
from models.options import TrainingOptions
from models.saved import save_fit
from models.training import train
from tests.harness.corpora import subject_texts

TEXTS = subject_texts(300)[0]
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device"))


@pytest.fixture(params=["cpu", CUDA])
def device(request, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: request.param == "cuda")
    return request.param


def test_numpy_serves_what_torch_trained(device, monkeypatch):
    seen, optimise = [], training.optimise
    monkeypatch.setattr(training, "optimise", lambda *arguments: seen.extend(arguments) or optimise(*arguments))
    fit = train(TEXTS, TrainingOptions(k=5, encoder="none")).fit
    network, documents = seen[:2]
    assert network.means.device.type == device

    features = fit.featurizer.transform(TEXTS)
    trained_order = (documents.weights @ features.weights.T).toarray().argmax(axis=1)
    served = fit.predictor.predict(features[trained_order])
    with torch.no_grad():
        latent = network.posterior(documents.batch(np.arange(len(documents)), network.means.device)).mean
        np.testing.assert_allclose(served.embeddings, latent.cpu(), atol=1e-3)
        np.testing.assert_allclose(
            served.logits / fit.predictor.sharpness, network.cluster_logits(latent).cpu(), atol=1e-2
        )


def test_the_bound_improves_and_a_seed_repeats(device):
    first, second = (train(TEXTS, TrainingOptions(k=3, encoder="none")) for _ in range(2))
    bounds = [epoch["reconstruction"] + epoch["latent"] + epoch["category"] for epoch in first.trained.history]
    assert bounds[-1] < 0.7 * bounds[0]
    assert save_fit(first.fit) == save_fit(second.fit)
