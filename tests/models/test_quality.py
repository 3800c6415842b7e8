"""Floors on real corpora, a little under what docs/benchmarks.md reports."""

import random

import numpy as np
import pytest

from models.arrays import unit_rows
from models.encoders.choice import GPU_ENCODER
from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train


def trained(documents, **options):
    labels = np.array([each["label"] for each in documents])
    return train([each["text"] for each in documents], TrainingOptions(**{"k": len(set(labels))} | options)), labels


def test_newsgroups(labelled):
    training, labels = trained(labelled("20ng"))
    scores = agreement(labels, training.assignments.component)
    assert scores["acc"] > 0.76
    assert scores["nmi"] > 0.73

    points = unit_rows(training.assignments.embeddings)
    nearest = np.argsort(-points[:500] @ points.T, axis=1)[:, 1:11]
    assert (labels[nearest] == labels[:500, None]).mean() > 0.78

    topics = [*(component.words for component in training.components), *training.dimensions]
    words = {word for topic in topics for word, _ in topic[:10]}
    assert {"encryption", "motorcycle", "baseball", "medicine"} <= words
    assert not words & {"nntp", "organization", "lines", "distribution", "writes", "encrypt", "motorcycl"}


def test_the_network_loses_nothing_on_documents_that_it_never_saw(labelled):
    documents = [each | {"text": each["text"][:300]} for each in labelled("reddit")]
    training, _ = trained(documents[::10], encoder="none")
    texts, labels = zip(*((each["text"], each["label"]) for each in documents[5::10]), strict=True)
    features = training.fit.featurizer.transform(texts)
    start = training.fit.predictor.start.score_and_embed(features.weights, None)[0].argmax(axis=1)
    found = training.fit.predictor.predict(features).logits.argmax(axis=1)
    assert agreement(labels, found)["nmi"] > agreement(labels, start)["nmi"] - 0.005


@pytest.mark.parametrize(
    ("name", "language", "nmi"), [("bbc", "en", 0.8), ("gnad_de", "de", 0.48), ("thucnews_zh", "zh", 0.55)]
)
def test_with_no_options_at_all(labelled, name, language, nmi):
    training, labels = trained(labelled(name), k="auto")
    assert (training.options.language, training.options.encoder) == (language, "none")
    assert agreement(labels, training.assignments.component)["nmi"] > nmi


def test_questions_of_unseen_kinds_do_not_fit(labelled, hub_model):
    documents = labelled("banking77")[:7000]
    hidden = random.Random(0).sample(sorted({each["label"] for each in documents}), 15)
    training, _ = trained([each for each in documents[:5500] if each["label"] not in hidden])
    assert training.options.encoder in (hub_model(), GPU_ENCODER)
    fits = training.fit.predict([each["text"] for each in documents[5500:]]).fits
    is_hidden = np.array([each["label"] in hidden for each in documents[5500:]])
    assert fits[~is_hidden].mean() > 0.89
    assert fits[is_hidden].mean() < 0.6
