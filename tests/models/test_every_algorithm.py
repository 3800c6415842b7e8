"""Inputs that break text-clustering tools. Each check runs over every algorithm, with and without an encoder."""

import json
import unicodedata

import numpy as np
import pytest

from models.algorithms.registry import ALGORITHMS
from models.errors import ModelError
from models.fitted.assignments import REASONS
from models.fitted.saved import load_fit, save_fit
from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import SUBJECTS, subject_texts
from tests.harness.recipes import variants_of

TEXTS, LABELS = subject_texts(120)


# Each way to train: an algorithm, and params that suit a small corpus or choose a variant.
RECIPES = [(name, params) for name in ALGORITHMS for params in variants_of(name)]
WITH_ENCODERS = [
    (name, params, encoder)
    for name, params in RECIPES
    for encoder in ["none", *["auto"] * ALGORITHMS[name].params(**params).reads_vectors]
]


def recipe_id(recipe):
    return "-".join([recipe[0], *(value for value in recipe[1].values() if isinstance(value, str)), *recipe[2:]])


@pytest.fixture(params=RECIPES, ids=recipe_id)
def words_only(request):
    return {"algorithm": request.param[0], "params": request.param[1], "encoder": "none"}


@pytest.fixture(params=WITH_ENCODERS, ids=recipe_id)
def fit(request):
    algorithm, params, encoder = request.param
    if encoder == "auto":
        request.getfixturevalue("hub_model")()
    return lambda texts, k=3, **options: train(
        texts, TrainingOptions(k=k, algorithm=algorithm, params=params, encoder=encoder, **options)
    )


def accuracy(training, labels=LABELS):
    return agreement(labels, training.assignments.component[: len(labels)])["acc"]


def reasons(assignments):
    return [REASONS[reason] for reason in assignments.reasons]


def topic_words(training):
    return {word for component in training.components for word, _ in component.words[:10]}


def test_plain_subjects_are_found_and_named(fit):
    training = fit(TEXTS)
    assert accuracy(training) == 1
    for number, component in enumerate(training.components):
        own_words = set(SUBJECTS[LABELS[component.examples[0]]].split())
        assert {word for word, _ in component.words[:10]} <= own_words
        assert set(component.name.replace(",", "").split()) <= own_words
        assert set(training.assignments.component[component.examples]) == {number}


def test_an_algorithm_gives_what_it_declares_and_reports_as_it_goes(words_only):
    done = []
    training = train(TEXTS, TrainingOptions(k=3, **words_only), progress=lambda _, share: done.append(share))
    algorithm, history = ALGORITHMS[words_only["algorithm"]], training.trained.history
    assert (training.assignments.embeddings.shape[1] > 0) == algorithm.has_embeddings
    assert (training.dimensions is not None) == algorithm.has_dimension_topics
    assert all("epoch" in row and np.isfinite(list(row.values())).all() for row in history)
    assert json.loads(json.dumps([history, training.metrics])) == [history, training.metrics]
    assert len(set(done)) > 2
    assert np.diff([0, *done, 1]).min() > -1e-9


def test_auto_finds_their_number_and_shows_what_it_tried(fit):
    training = fit(TEXTS, k="auto")
    assert (len(training.components), accuracy(training)) == (3, 1)
    assert 3 in training.k_scores


@pytest.mark.parametrize(("count", "k"), [(2, 2), (2, 1), (5, 3), (5, 5), (30, 3), (33, 3), (65, 3), (257, 3)])
def test_small_corpora_and_a_last_batch_of_one(fit, count, k):
    texts, labels = subject_texts(count)
    training = fit(texts, k)
    assert set(training.assignments.component) == set(range(k))
    assert len({component.name for component in training.components}) == k
    assert k != 3 or accuracy(training, labels) == 1


@pytest.mark.parametrize("count", [2, 5, 30])
def test_auto_on_small_corpora(fit, count):
    training = fit(TEXTS[:count], k="auto")
    assert 2 <= len(training.components) <= 5
    assert training.assignments.component.min() == 0


def test_one_document_is_refused_with_the_minimum(fit):
    with pytest.raises(ModelError, match="at least 2"):
        fit(TEXTS[:1], k=1)


@pytest.mark.parametrize("distinct", [1, 3])
def test_k_above_the_distinct_texts_gives_no_twin_or_empty_cluster(fit, distinct):
    texts = [variant for text in TEXTS[:distinct] for variant in (text, text, text.upper(), f"{text}!! 42")]
    training = fit([*texts, ""], k=4)
    clusters = training.assignments.component[:-1].reshape(distinct, 4)
    assert len(training.components) == len(set(clusters[:, 0])) == distinct
    assert (clusters == clusters[:, :1]).all()
    assert "k = 4" in training.warnings[0]
    assert f"only {distinct}" in training.warnings[0]


def test_texts_with_nothing_to_go_on_keep_their_rows_and_change_no_other(fit):
    training = fit(["", " \n", *TEXTS, "the and of it", "123 456", "🙂🙂"])
    assert reasons(training.assignments) == ["empty_text"] * 2 + [None] * len(TEXTS) + ["no_content_words"] * 3
    assert list(training.assignments.component[[0, 1, -3, -2, -1]]) == [-1] * 5
    assert agreement(LABELS, training.assignments.component[2:-3])["acc"] == 1


@pytest.mark.parametrize("texts", [["the and of", "it is the"], ["123", "4 5"], ["🙂", "🎉🎉"], ["", " "]])
def test_a_corpus_of_only_such_texts_is_refused(fit, texts):
    with pytest.raises(ModelError, match="stop words, digits or symbols"):
        fit(texts, k=2)


def test_copies_share_a_cluster_and_examples_are_distinct(fit):
    texts = TEXTS + TEXTS[:1] * 30
    training = fit(texts)
    assert accuracy(training) == 1
    assert set(training.assignments.component[len(TEXTS) :]) == {training.assignments.component[0]} == {0}
    for component in training.components:
        assert len({texts[row] for row in component.examples}) == 5


@pytest.mark.parametrize("count", [300, 3000])
@pytest.mark.parametrize("alert", ["Disk quota exceeded on host", "Disk quota exceeded on host {}"])
def test_one_message_that_floods_the_corpus_gets_its_own_cluster(fit, alert, count):
    training = fit([*TEXTS, *map(alert.format, range(count))], k=4)
    assert accuracy(training, LABELS + ["alert"] * count) > 0.99
    assert training.assignments.fits[len(TEXTS) :].mean() > 0.9
    assert set(training.components[0].name.replace(",", "").split()) <= set(alert.lower().split())


def test_auto_tells_a_few_much_copied_texts_apart(fit):
    training = fit(["refund my invoice please", "app crashes at login", "parcel never arrived"] * 100, k="auto")
    assert accuracy(training, list("abc") * 100) == 1


@pytest.mark.parametrize("count", [6, 120])
def test_a_shared_template_names_no_cluster(fit, count):
    training = fit([f"Ticket summary: {text} Sent from the helpdesk portal" for text in TEXTS[:count]])
    assert accuracy(training, LABELS[:count]) == 1
    named = " ".join([*topic_words(training), *(component.name for component in training.components)])
    assert not any(word in named for word in ("ticket", "summary", "sent", "helpdesk", "portal"))


def test_one_huge_document_leaves_the_others_as_they_were(fit):
    training = fit([*TEXTS, " ".join(subject_texts(12_500, seed=1)[0])])
    assert accuracy(training) == 1
    assert np.isfinite(training.assignments.embeddings).all()
    assert np.isfinite(training.assignments.probabilities).all()
    assert np.isfinite(list(training.metrics.values())).all()


@pytest.mark.parametrize(
    ("language", "joiner", "subjects"),
    [
        ("zh", "的", ["足球 比赛 球员 教练 冠军 球队 球迷", "银行 股票 投资 市场 基金 利率 经济"]),
        ("ja", "と", ["電車 切符 空港 旅行 ホテル 予約 観光", "料理 野菜 ラーメン 寿司 味噌 食堂 昼食"]),
        ("th", "และ", ["ฟุตบอล กีฬา สนาม ประตู แชมป์ ทีม วิ่ง", "อาหาร ข้าว น้ำ ผัก ไก่ ครัว ขนม"]),
        ("fr", " et le ", ["café crème pâté gâteau bière rôti purée", "école élève cahier leçon lycée étude dictée"]),
    ],
)
def test_other_scripts_and_accents_give_real_words(words_only, language, joiner, subjects):
    random = np.random.default_rng(0)
    texts = [joiner.join(random.choice(subjects[row % 2].split(), 5, replace=False)) for row in range(60)]
    texts = [unicodedata.normalize("NFD" if row % 3 else "NFC", text) for row, text in enumerate(texts)]
    training = train(texts, TrainingOptions(k=2, **words_only))
    assert training.options.language == language
    assert accuracy(training, ["a", "b"] * 30) == 1
    assert topic_words(training) == set(" ".join(subjects).split())


def test_a_text_is_predicted_alike_alone_in_a_batch_and_after_saving(fit):
    training = fit(TEXTS, k=7)
    stored, loaded = training.assignments, load_fit(save_fit(training.fit))
    assert list(loaded.predict(TEXTS[::-1]).component[::-1]) == list(stored.component)
    for row in range(0, len(TEXTS), 5):
        alone = loaded.predict([TEXTS[row]])
        assert (alone.component[0], alone.fits[0]) == (stored.component[row], stored.fits[row])
        np.testing.assert_allclose(alone.embeddings[0], stored.embeddings[row], atol=1e-4)


def test_unknown_and_far_texts(fit):
    far = "The senate delayed its mortgage reform vote as inflation, tariffs and pension deficits worried one coach."
    predicted = fit(TEXTS).fit.predict(["zxqv blorft", far, *subject_texts(60, seed=5)[0]])
    assert (predicted.component[0], reasons(predicted)[0]) == (-1, "no_known_words")
    assert (predicted.component[1] >= 0, predicted.fits[1]) == (True, False)
    assert predicted.fits[2:].mean() > 0.75


def test_a_far_text_does_not_fit_a_tiny_corpus(fit):
    assert not fit(TEXTS[:5]).fit.predict([f"pharaoh dynasty volcano geology lava magma {TEXTS[0].split()[1]}"]).fits[0]


def test_one_seed_gives_one_result(fit):
    first, second = (fit(TEXTS, k=7, seed=3) for _ in range(2))
    assert save_fit(first.fit) == save_fit(second.fit)
    assert first.components == second.components
