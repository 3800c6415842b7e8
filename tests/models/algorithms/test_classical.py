"""What each classical algorithm does beyond the checks that all share."""

import numpy as np
import pytest
from scipy.special import softmax

from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import subject_texts

TEXTS, LABELS = subject_texts(120)
ODD = "pharaoh dynasty pyramid papyrus sphinx mummy tomb scarab"


def fit(algorithm, texts=TEXTS, k=3, **params):
    return train(texts, TrainingOptions(algorithm=algorithm, k=k, params=params, encoder="none"))


def test_gsdpmm_counts_a_lone_document_as_an_outlier_and_gives_it_no_cluster_of_its_own():
    training = fit("gsdpmm", [*TEXTS[:90], ODD], k="auto")
    assert (len(training.components), training.metrics["outliers"]) == (3, 1)
    assert training.assignments.component[-1] >= 0
    assert not training.assignments.fits[-1]


def test_gsdpmm_follows_a_k_above_the_one_it_would_choose():
    assert 3 < len(fit("gsdpmm", subject_texts(900)[0], k=9).components) <= 9


def test_gsdpmm_predicts_with_the_samplers_weights():
    fitted = fit("gsdpmm", beta=5).fit
    features = fitted.featurizer.transform(["rocket rocket rocket oven oven fans today", "flour"])
    seen, clusters = fitted.featurizer.transform(TEXTS).counts.toarray(), fitted.predict(TEXTS).component
    for row, logits in zip(features.counts.toarray(), fitted.predictor.predict(features).logits, strict=True):
        weights = np.bincount(clusters).astype(float)
        uses = np.array([seen[clusters == cluster].sum(axis=0) + 5 for cluster in range(3)])
        for word in np.repeat(np.arange(len(row)), row.astype(int)):
            weights *= uses[:, word] / uses.sum(axis=1)
            uses[:, word] += 1
        np.testing.assert_allclose(softmax(logits[fitted.columns]), weights / weights.sum(), rtol=1e-5)


def test_lda_measures_perplexity_on_held_out_documents_at_the_vocabulary_asked_for():
    training = fit("lda", vocabulary=30, held_out=10)
    assert training.fit.predictor.alpha == pytest.approx(0.006)
    assert (training.metrics["perplexity_vocabulary"], training.metrics["perplexity_documents"]) == (30, 10)
    assert 10 < training.metrics["perplexity"] < fit("lda", k=1, vocabulary=30, held_out=10).metrics["perplexity"]
    assert "perplexity" not in fit("lda", held_out=0, sweeps=1).metrics


@pytest.mark.parametrize("algorithm", ["lda", "nmf", "plsa"])
def test_embeddings_are_proportions_of_topics_that_read_as_the_clusters_do(algorithm):
    training = fit(algorithm)
    np.testing.assert_allclose(training.assignments.embeddings.sum(axis=1), 1, rtol=1e-5)
    for component, dimension in zip(training.components, training.fit.columns, strict=True):
        assert {word for word, _ in training.dimensions[dimension][:8]} <= {word for word, _ in component.words[:12]}


@pytest.mark.parametrize("algorithm", ["gsdpmm", "nmf", "plsa"])
def test_a_random_start_is_further_from_the_same_end(algorithm):
    at_random, from_k_means = (fit(algorithm, start=start) for start in ("random", "kmeans"))
    assert agreement(LABELS, at_random.assignments.component)["acc"] == 1
    objective = list(at_random.trained.history[0])[1]
    assert at_random.trained.history[0][objective] > from_k_means.trained.history[0][objective]


def test_each_factorisation_is_best_by_the_error_that_it_minimises():
    k_means, squared, kl, plsa = (
        each.metrics for each in (fit("kmeans"), fit("nmf"), fit("nmf", loss="kl"), fit("plsa"))
    )
    assert squared["squared_error"] < min(k_means["squared_error"], kl["squared_error"])
    assert kl["kl_error"] < min(k_means["kl_error"], squared["kl_error"])
    assert plsa["kl_error"] == pytest.approx(kl["kl_error"], 1e-3)


@pytest.mark.parametrize("text", ["", "same words"])
def test_k_means_clusters_a_users_vectors_whatever_the_texts(text):
    vectors = np.eye(3, 8)[np.arange(60) % 3] + np.random.default_rng(0).normal(0, 0.1, (60, 8))
    training = train([text] * 60, TrainingOptions(algorithm="kmeans", k=3, encoder="provided"), vectors)
    assert agreement(LABELS[:60], training.assignments.component)["acc"] == 1
