import numpy as np
import pytest
from huggingface_hub import snapshot_download

from models.encoders import choice as encoder_choice
from models.encoders.choice import ENGLISH_ENCODER, choose_encoder
from models.encoders.encoder import load_encoder
from models.errors import ModelError
from models.options import TrainingOptions
from models.text.cleaner import Cleaner
from models.training import train
from tests.harness.corpora import subject_texts

TEXTS = subject_texts(30)[0]
QUICK = {"k": 3, "algorithm": "mixture"}


@pytest.mark.parametrize(
    ("texts", "languages", "encoder"),
    [
        (TEXTS, ["en"], ENGLISH_ENCODER),
        ([text * 50 for text in TEXTS], ["en"], "none"),
        (TEXTS * 100_000, ["en"], "none"),
        (TEXTS, ["de"], "none"),
        (TEXTS, ["en", "de"], "none"),
        (TEXTS, ["und"], "none"),
    ],
    ids=["short", "long", "many", "german", "mixed", "unknown"],
)
def test_the_english_encoder_is_for_short_english_texts(texts, languages, encoder):
    assert choose_encoder(texts, len(texts), languages, Cleaner()) == encoder


def test_the_encoder_sees_the_message_alone(hub_model):
    hub_model()
    signed = [f"{text}\nSent from my iPhone" if row % 2 else text for row, text in enumerate(TEXTS)]
    featurizer = train(signed, TrainingOptions(**QUICK)).fit.featurizer
    wrapped = f'<p class="a">{TEXTS[0]} ann@shop.example https://shop.example/help</p>Sent from my iPhone'
    assert np.array_equal(*featurizer.transform([wrapped, TEXTS[0]]).vectors)


def test_an_encoder_that_cannot_be_had(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_choice, "encodes_on_cuda", lambda: False)
    monkeypatch.setattr(encoder_choice, "ENGLISH_ENCODER", str(tmp_path))
    training = train(TEXTS, TrainingOptions(**QUICK))
    assert (training.options.encoder, len(training.components)) == ("none", 3)
    assert "words alone" in training.warnings[0]
    with pytest.raises(ModelError, match="could not be loaded"):
        train(TEXTS, TrainingOptions(**QUICK, encoder=str(tmp_path)))


def test_an_encoder_from_a_folder_gives_what_the_hub_gives(hub_model):
    from_hub = load_encoder(hub_model())
    folder = snapshot_download(ENGLISH_ENCODER, revision=from_hub.revision, allow_patterns=["tokenizer.json"])
    assert np.array_equal(load_encoder(folder).encode(TEXTS), from_hub.encode(TEXTS))
    featurizer = train(TEXTS, TrainingOptions(**QUICK, gpu_encoder_allowed=False)).fit.featurizer
    assert featurizer.encoder_revision == from_hub.revision


def test_both_runtimes_agree_and_neither_depends_on_the_batch(hub_model):
    onnx, torch = load_encoder(hub_model()), load_encoder(hub_model("sentence-transformers/all-MiniLM-L6-v2"))
    texts = [*TEXTS, "", "word " * 1000]
    one, other = onnx.encode(texts), torch.encode(texts)
    cosines = (one * other).sum(axis=1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)
    assert cosines.min() > 0.95
    np.testing.assert_allclose(onnx.encode(texts[3:4])[0], one[3], atol=0)
    np.testing.assert_allclose(torch.encode(texts[3:4])[0], other[3], atol=1e-5)
