import numpy as np
import pytest
import torch

from models.algorithms import nvtc_paper
from models.algorithms.nvtc import _network_inputs
from models.algorithms.registry import ALGORITHMS
from models.fitted.saved import load_fit, save_fit
from models.neural import training as loop
from models.neural.batches import Documents
from models.neural.losses import divergences
from models.neural.schedule import Budget
from models.neural.training import Trainer
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import subject_texts
from tests.harness.devices import CUDA, counted_waits, needs_cuda

TEXTS = subject_texts(300)[0]
# Of all lengths, and one with no known word.
NEW_TEXTS = ["zxqv", *(" ".join(TEXTS[row : row + row % 4 + 1]).partition("today")[0] for row in range(70))]
PAPER = {"preset": "paper", "steps": 20}
AUTOENCODERS = [("nvtc", {"steps": 20}), ("nvtc", PAPER), ("vae_gmm", {"steps": 10}), ("vade", {"steps": 10})]


@pytest.fixture(params=["cpu", CUDA])
def device(request, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: request.param == "cuda")
    return torch.device(request.param)


@pytest.fixture
def stages(monkeypatch):
    """The network and the documents of each call of the training loop."""
    seen, optimise = [], Trainer.optimise
    monkeypatch.setattr(Trainer, "optimise", lambda *given: seen.append(given[1:3]) or optimise(*given))
    return seen


def trained(algorithm, params, texts=TEXTS, k=5):
    return train(texts, TrainingOptions(k=k, algorithm=algorithm, params=params, encoder="none"))


@pytest.fixture
def served(device, stages):
    """Trains, and gives the torch network, new texts' features, and the saved predictor with its result for them."""

    def serve(algorithm, params):
        fit = load_fit(save_fit(trained(algorithm, params).fit))
        network, features = stages[-1][0], fit.featurizer.transform(NEW_TEXTS)
        assert next(network.parameters()).device.type == device.type
        return network.requires_grad_(False), features, fit.predictor, fit.predictor.predict(features)

    return serve


def bags(weights, device):
    return next(Documents(device, weights).in_order(weights.shape[0]))[0]


def assert_equal(array, tensor):
    np.testing.assert_allclose(array, tensor.cpu(), atol=1e-3, rtol=1e-3)


def test_numpy_serves_the_default(served, device):
    network, features, predictor, prediction = served("nvtc", {"steps": 20})
    start, points = predictor.start.score_and_embed(features.weights, features.vectors)
    dense = (torch.from_numpy(part).to(device) for part in _network_inputs(start, points))
    latent = network.posterior(bags(features.weights, device), *dense).mean
    assert_equal(prediction.embeddings, latent)
    assert_equal((4 * prediction.logits - 3 * start) / predictor.sharpness, network.cluster_logits(latent))


def test_numpy_serves_the_paper_preset(served, device):
    network, features, _, prediction = served("nvtc", PAPER)
    latent = network.encoder(bags(features.weights, device)).mean
    assert_equal(prediction.embeddings, latent)
    assert_equal(prediction.logits, network.classifier(latent))
    assert list(prediction.outliers) == list(~features.has_terms)


def test_numpy_serves_vae_gmm(served, device):
    network, features, _, prediction = served("vae_gmm", {"steps": 10})
    assert_equal(prediction.embeddings, network.encoder(bags(features.weights, device)).mean)


def test_numpy_serves_vade(served, device):
    network, features, _, prediction = served("vade", {"steps": 10})
    posterior = network.encoder(bags(features.weights, device))
    logits = network.log_prior() - divergences(posterior, network.components())
    assert_equal(prediction.embeddings, posterior.mean)
    assert_equal(prediction.logits - prediction.logits[:, :1], logits - logits[:, :1])


def test_numpy_serves_the_bilstm_which_reads_word_order(served, device):
    network, features, predictor, prediction = served("lck_nfc", {"steps": 20, "terms": 20})
    assert_equal(prediction.embeddings, network.reader(torch.from_numpy(features.sequences).to(device)))
    onward, backward = predictor.reader.embed(np.array([[0, 1, 2, 3], [3, 2, 1, 0]]))
    assert np.abs(onward - backward).max() > 0.01


def test_the_paper_preset_is_the_papers_network_from_a_random_start(stages, monkeypatch):
    monkeypatch.setattr(nvtc_paper, "_STEPS_TO_FIND_CLUSTERS", 20)
    training = trained("nvtc", PAPER | {"dimensions": 200})
    [(network, _)] = stages
    predictor = training.fit.predictor
    assert predictor.paper_encoder.word_vectors.shape[1] == 512
    assert [layer.shape[1] for layer in predictor.paper_encoder.layers + predictor.classifier] == [
        1024,
        512,
        400,
        256,
        5,
    ]
    assert_equal(np.full(5, 0.2), network.log_prior.exp())
    assert list(training.trained.history[0]) == ["epoch", "reconstruction", "latent", "category"]
    params = training.options.typed_params
    assert (params.reads_vectors, params.takes_guidance) == (False, False)


@pytest.mark.parametrize(("algorithm", "params"), AUTOENCODERS)
def test_perplexity_is_of_documents_that_training_never_saw(stages, algorithm, params):
    metrics = trained(algorithm, params).metrics
    assert {len(documents) for _, documents in stages} == {270}
    assert (metrics["perplexity_documents"], metrics["perplexity_vocabulary"]) == (30, 43)
    assert "perplexity" not in trained(algorithm, params | {"held_out": 0}).metrics


@pytest.mark.parametrize(("algorithm", "params"), AUTOENCODERS)
def test_the_bound_improves_to_between_the_truth_and_a_guess(device, algorithm, params):
    training = trained(algorithm, params | {"steps": 60, "dimensions": 4}, k=3)
    history = training.trained.history
    assert [epoch["epoch"] for epoch in history] == list(range(1, len(history) + 1))
    assert history[-1]["reconstruction"] < 0.95 * history[0]["reconstruction"]
    # Knowing the subject leaves a choice of 19 words, and knowing nothing one of 43.
    assert 19 < training.metrics["perplexity"] < 40


@pytest.mark.parametrize("where", ["meta", CUDA])
@pytest.mark.parametrize(
    ("algorithm", "params"),
    [
        ("nvtc", {"steps": 3}),
        ("nvtc", {"preset": "paper", "steps": 5}),
        ("vade", {"steps": 4}),
        ("lck_nfc", {"steps": 8, "terms": 2}),
    ],
)
def test_the_host_waits_for_the_device_only_between_epochs(monkeypatch, where, algorithm, params):
    monkeypatch.setattr(loop, "_best_device", lambda: torch.device(where))
    optimise, during = Trainer.optimise, []

    def watched(*given):
        before = waits()
        optimise(*given)
        during.append(waits() - before)

    monkeypatch.setattr(Trainer, "optimise", watched)
    with counted_waits(where) as waits:
        epochs = len(trained(algorithm, params).trained.history)
    # The order of the documents goes there, and the losses come back.
    assert 0 < sum(during) <= 2 * epochs < 2 * params["steps"]


@needs_cuda
@pytest.mark.parametrize(("algorithm", "params"), [*AUTOENCODERS, ("lck_nfc", {"steps": 20})])
def test_the_seed_decides_the_result_on_a_gpu(algorithm, params):
    assert save_fit(trained(algorithm, params).fit) == save_fit(trained(algorithm, params).fit)


def test_the_silhouette_improves():
    history = trained("lck_nfc", {"steps": 40}, k=3).trained.history
    assert history[-1]["silhouette"] < 0.9 * history[0]["silhouette"]


@pytest.mark.parametrize(("documents", "steps", "batch_size"), [(2, 100, 16), (3200, 1000, 32), (10**6, 5000, 32)])
def test_default_schedules_are_bounded_at_both_ends(documents, steps, batch_size):
    schedule = Budget(epochs=10, most_steps=5000, largest_batch=32).schedule(documents)
    assert (schedule.steps, schedule.batch_size) == (steps, batch_size)


@pytest.mark.parametrize("algorithm", ["nvtc", "vae_gmm", "vade", "lck_nfc"])
@pytest.mark.parametrize("k", [1, 4])
def test_the_smallest_params(algorithm, k):
    fields = ALGORITHMS[algorithm].params.model_fields
    smallest = {name: field.metadata[0].ge for name, field in fields.items() if field.metadata}
    assert np.isfinite(trained(algorithm, smallest, TEXTS[:40], k).assignments.embeddings).all()
