"""Jobs on a corpus that is larger than the sample, run in this process so that the sample can be small."""

from collections import namedtuple

import numpy as np
import pytest

from models.fitted.layer import Layer
from models.fitted.saved import load_fit
from models.metrics import agreement
from models.options import TrainingOptions
from store import corpora, fits, jobs, models
from store.tables import DEFAULT_WORKSPACE
from tests.harness.corpora import MORE_SUBJECTS, subject_texts
from tests.harness.rows import LAYOUT, claim, read_job
from worker import attempt, sample
from worker.terms import Terms

TEXTS, LABELS = subject_texts(900)
Document = namedtuple("Document", ["position", "revision", "id", "text", "label"])


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_DOCUMENTS", 150)
    monkeypatch.setattr(sample, "FEWEST_DOCUMENTS", 10)
    monkeypatch.setattr("worker.rows._ROWS_AT_ONCE", 100)
    monkeypatch.setattr("models.spool._BYTES_IN_MEMORY", 1000)


def stored(database, texts, labels, vectors=None):
    with database.write() as connection:
        key = corpora.start_loading(connection, DEFAULT_WORKSPACE, "corpus", LAYOUT, None)
    embeddings = [None] * len(texts) if vectors is None else [each.tobytes() for each in vectors]
    rows = zip(labels, texts, embeddings, strict=True)
    corpora.load(database, key, [[(f"d{n}", label, None, text, {}, own) for n, (label, text, own) in enumerate(rows)]])
    with database.write() as connection:
        corpora.finish_loading(connection, key, 1)
    return key


def run(database, key, request=None, kind="train", **options):
    """The job, the model that it made, and each document's cluster."""
    given = TrainingOptions.model_validate({"encoder": "none", "language": "en"} | options).model_dump()
    with database.write() as connection:
        job, fractions = jobs.create(connection, key, given, kind=kind, request=request or {}), []
    attempt.run(database, Terms(60), claim(database), lambda _, fraction: fractions.append(fraction))
    assert np.diff(fractions).min() > -1e-9
    with database.read() as connection:
        model = models.current(connection, key)
        placed = models.documents_of(connection, model).placements()
        clusters = Layer.of(*models.layer(connection, model.key)).clusters_of(placed.positions, placed.components)
    return read_job(database, job), model, clusters


def assert_stored_as_predicted(database, model, texts, vectors=None):
    with database.read() as connection:
        predicted = load_fit(fits.saved_form(connection, model.fit_key)).predict(texts, vectors)
        placed = models.documents_of(connection, model).placements()
        embeddings = fits.embeddings(connection, model.fit_key, model.dimensions, placed.positions, placed.revisions)
        components = fits.components(connection, model.fit_key)
    np.testing.assert_array_equal(placed.components, predicted.component)
    np.testing.assert_allclose(embeddings, predicted.embeddings, atol=1e-5)
    sizes = np.bincount(predicted.component + 1, minlength=len(components) + 1)[1:]
    assert [each.size for each in components] == sizes.tolist()
    assert all(placed.components[int(name[1:])] == each.number for each in components for name in each.examples)


@pytest.mark.parametrize("algorithm", ["nvtc", "kmeans"])
def test_every_document_is_assigned_and_scored(database, algorithm):
    texts = [*TEXTS, *[""] * 200]
    job, model, clusters = run(database, stored(database, texts, [*LABELS, *[None] * 200]), k=3, algorithm=algorithm)
    assert model.metrics["acc"] == agreement(LABELS, clusters[:900])["acc"] == 1
    assert job.warnings == ["200 of 1100 documents have no words to go on, and so no cluster."]
    assert model.trained_until == 1100
    assert_stored_as_predicted(database, model, texts)


def test_the_users_vectors_are_streamed_with_their_texts(database):
    vectors = np.eye(3, dtype="<f4")[np.arange(900) % 3] + np.random.default_rng(0).normal(0, 0.1, (900, 3)).astype(
        "<f4"
    )
    key = stored(database, [""] * 900, LABELS, vectors)
    _, model, _ = run(database, key, k=3, encoder="provided", algorithm="mixture")
    assert model.metrics["acc"] == 1
    assert_stored_as_predicted(database, model, [""] * 900, vectors)


def test_a_split_reaches_the_members_outside_the_sample(database):
    key = stored(database, TEXTS, LABELS)
    _, _, before = run(database, key, k=2, algorithm="mixture")
    _, model, after = run(database, key, {"cluster": 0, "k": 2}, kind="split")
    assert model.metrics["acc"] == agreement(LABELS, after)["acc"] == 1
    np.testing.assert_array_equal(after == 1, before == 1)
    assert_stored_as_predicted(database, model, TEXTS)


def test_a_small_category_is_sampled_and_outlasts_a_retraining(database):
    music, _ = subject_texts(12, subjects={"music": MORE_SUBJECTS["music"]})
    key = stored(database, TEXTS + music, LABELS + ["music"] * 12)
    categories = [{"name": "Music", "document_ids": [f"d{row}" for row in range(900, 908)]}]
    job, first, before = run(database, key, k=4, algorithm="mixture", categories=categories)
    assert (job.warnings, first.metrics["acc"]) == ([], 1)
    _, second, after = run(database, key, {"start": "current"}, algorithm="mixture")
    assert second.report["continued_from"] == first.id
    np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize(("characters", "k", "held"), [(10**6, "auto", 150), (10**6, 5, 60), (4000, 2, 40), (1, 2, 10)])
def test_the_sample_is_bounded_and_spread_over_the_corpus(monkeypatch, characters, k, held):
    monkeypatch.setattr(sample, "_MOST_SCORES", 300)
    monkeypatch.setattr(sample, "MOST_CHARACTERS", characters)
    rows = [Document(2 * row, row % 3, str(row), f"{chr(0x4E00 + row):100}", str(row)) for row in range(1000)]
    chosen = sample.Sample(rows, k, wanted=[6, 1998, 5000])
    numbers = [ord(text[0]) - 0x4E00 for text in chosen.documents.texts]
    assert len(numbers) == held
    assert {3, 999} <= set(numbers)
    assert 250 < np.mean(numbers) < 750
    assert list(map(int, chosen.labels)) == numbers + sorted(set(range(1000)) - set(numbers))
    assert chosen.versions.tolist() == [[2 * int(label), int(label) % 3] for label in chosen.labels]


def test_floods_of_alerts_and_blank_texts_leave_room_for_all_other_documents():
    texts = [*(f"Disk {row} is full" for row in range(300)), *[None] * 200, *TEXTS[:50]]
    held = sample.Sample([Document(row, 0, str(row), text, None) for row, text in enumerate(texts)], 3).documents.texts
    assert len(held) == 150
    assert held[-50:] == TEXTS[:50]
    assert {"Disk", ""} <= {text[:4] for text in held}
