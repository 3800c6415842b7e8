"""The encoder on a GPU. Without one, the same half-precision network runs on the CPU."""

import numpy as np
import pytest

from app.limits import Limits
from app.submission import JobOptions
from models.arrays import unit_rows
from models.encoders import choice as encoder_choice
from models.encoders import encoder
from models.encoders.choice import ENGLISH_ENCODER, GPU_ENCODER, REVISIONS, choose_encoder
from models.encoders.encoder import Encoder, encoding_on_cuda, load_encoder
from models.encoders.networks import TorchNetwork
from models.fitted.saved import load_fit, save_fit
from models.options import TrainingOptions
from models.text.cleaner import Cleaner
from models.training import train
from tests.harness.corpora import subject_texts
from tests.harness.devices import CUDA, needs_cuda

TEXTS = subject_texts(12)[0]


@pytest.fixture(params=["cpu", CUDA])
def gpu_encoder(request, monkeypatch, hub_model):
    """With a GPU at hand."""

    def network(folder, first_token_only, device="cpu", for_gpu=False):
        return TorchNetwork(folder, first_token_only, request.param if for_gpu else device, for_gpu)

    monkeypatch.setattr(encoder, "has_cuda", lambda: True)
    monkeypatch.setattr(encoder, "TorchNetwork", network)
    loaded = load_encoder(hub_model(GPU_ENCODER), REVISIONS[GPU_ENCODER])
    yield loaded
    vars(loaded).pop("_on_cuda", None)


def test_an_encoder_is_loaded_once_with_or_without_its_revision(hub_model):
    latest = load_encoder(hub_model())
    assert load_encoder(ENGLISH_ENCODER, latest.revision) is latest


def test_padded_half_precision_gives_the_cpus_vectors(gpu_encoder):
    texts = [TEXTS[0] * 3, "", *TEXTS[:3], "Yes"]
    served = gpu_encoder.encode(texts)
    with encoding_on_cuda():
        trained = gpu_encoder.encode(texts)
    assert not gpu_encoder.uses_cuda
    assert not np.array_equal(served, trained)
    assert (unit_rows(served) * unit_rows(trained)).sum(axis=1).min() > 0.9999


def test_the_cpu_takes_what_half_precision_gets_wrong(gpu_encoder, monkeypatch, caplog):
    served = gpu_encoder.encode(TEXTS[:1])
    with encoding_on_cuda():
        monkeypatch.setattr(gpu_encoder._on_cuda, "vectors", lambda _: np.full_like(served, np.inf))
        np.testing.assert_array_equal(gpu_encoder.encode(TEXTS[:1]), served)
        del gpu_encoder._on_cuda
        monkeypatch.setattr(encoder, "_LEAST_PROBE_COSINE", 2)
        assert not gpu_encoder.uses_cuda
    assert "runs on the CPU" in caplog.text


def test_auto_follows_the_device_and_the_operators_list(gpu_encoder, hub_model, monkeypatch, tmp_path):
    def chosen(allowed):
        return [choose_encoder(TEXTS, count, ["en"], Cleaner(), allowed) for count in (12, 10**6, 10**7)]

    on_cpu = [hub_model(), "none", "none"]
    assert chosen(allowed=True) == on_cpu
    with encoding_on_cuda():
        assert chosen(allowed=True) == [GPU_ENCODER, GPU_ENCODER, "none"]
        assert chosen(allowed=False) == on_cpu
        assert not load_encoder(ENGLISH_ENCODER).uses_cuda
        monkeypatch.setattr(encoder_choice, "GPU_ENCODER", str(tmp_path))
        monkeypatch.setitem(REVISIONS, str(tmp_path), None)
        assert chosen(allowed=True) == on_cpu


@pytest.mark.parametrize("listed", [(ENGLISH_ENCODER,), (ENGLISH_ENCODER, GPU_ENCODER)])
def test_the_operators_list_reaches_the_worker_whatever_the_request_says(gpu_encoder, listed):
    asked = JobOptions(k=2, algorithm="mixture", gpu_encoder_allowed=GPU_ENCODER not in listed)
    stored = Limits(encoders=listed).permitted(asked).for_training()
    assert train(TEXTS[:4], TrainingOptions(**stored)).options.encoder == listed[-1]


def test_either_runtime_can_pool_by_the_first_token(hub_model, tmp_path):
    vectors = []
    for name in hub_model(), hub_model(GPU_ENCODER):
        source, folder = load_encoder(name)._folder, tmp_path / name
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
        for file in set(source.iterdir()) - {source / "1_Pooling"}:
            (folder / file.name).symlink_to(file)
        vectors.append(unit_rows(Encoder(name, folder, None).encode(TEXTS[:2])))
    by_mean = unit_rows(load_encoder(ENGLISH_ENCODER).encode(TEXTS[:2]))
    assert (vectors[0] * by_mean).sum(axis=1).max() < 0.9 < (vectors[0] * vectors[1]).sum(axis=1).min()


@needs_cuda
def test_a_model_trained_on_a_gpu_serves_on_a_cpu(labelled, hub_model):
    texts = [document["text"] for document in labelled("agnews")]
    training = train(texts, TrainingOptions(k=4))
    assert training.options.encoder == hub_model(GPU_ENCODER)
    served = load_fit(save_fit(training.fit)).predict(texts)
    assert np.mean(served.component == training.clusters) >= 0.995
