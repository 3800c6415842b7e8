"""Training from earlier clusters and with the user's categories."""

import numpy as np
import pytest
from pydantic import ValidationError

from models.fitted.saved import save_fit
from models.guidance import Hints
from models.metrics import agreement
from models.options import Category, TrainingOptions
from models.training import train
from models.warm_start import search
from tests.harness.corpora import SUBJECTS, subject_texts

MORE = {
    "garden": "tulip compost hedge shovel seedling lawn weed trellis orchard mulch rake blossom",
    "money": "invoice mortgage refund pension deposit interest banker loan salary cheque audit tax",
}
TEXTS, LABELS = subject_texts(300)
GROUPS = np.arange(300) % 3


def fit(texts=TEXTS, hints=None, vectors=None, **options):
    options = {"algorithm": "mixture", "encoder": "none" if vectors is None else "provided", **options}
    return train(texts, TrainingOptions(language="en", **options), vectors, hints=hints or Hints())


def same(training, groups):
    """The share of documents in the cluster that matches their group."""
    return agreement(list(map(str, groups)), training.assignments.component[: len(groups)])["acc"]


def members(training, category):
    [number] = [number for number, component in enumerate(training.components) if component.category == category]
    assert training.components[number].name == category
    return np.flatnonzero(training.assignments.component == number).tolist()


def about(subject, count):
    return subject_texts(count, 1, {subject: (SUBJECTS | MORE)[subject]})[0]


def with_added(added, predicted=0):
    earlier = np.concatenate([GROUPS, np.broadcast_to(predicted, len(added))])
    return TEXTS + added, Hints(earlier, np.arange(len(earlier)) >= len(TEXTS))


@pytest.fixture(params=["whole", "sampled"])
def any_size(request, monkeypatch):
    if request.param == "sampled":
        monkeypatch.setattr(search, "_MOST_SAMPLED", 100)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(("algorithm", "k"), [("nvtc", "auto"), ("mixture", 3)])
def test_clusters_that_were_merged_and_split_by_hand_stay(algorithm, k):
    has_rocket = np.array(["rocket" in text for text in TEXTS])
    earlier = np.where(GROUPS > 0, 70, 5 + has_rocket)
    assert same(fit(hints=Hints(earlier), k=k, algorithm=algorithm), earlier) > 0.93


@pytest.mark.parametrize("predicted", [0, -1])
def test_added_documents_go_where_they_belong(predicted):
    training = fit(*with_added(subject_texts(30, seed=1)[0], predicted))
    assert same(training, np.arange(330) % 3) == 1


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("k", ["auto", 5])
def test_each_new_subject_gets_a_cluster(k):
    training = fit(*with_added(about("garden", 20) + about("money", 60)), k=k)
    assert same(training, [*GROUPS, *[3] * 20, *[4] * 60]) == 1


def test_what_is_left_of_a_deleted_subject_goes_elsewhere():
    earlier = np.where(np.arange(300) < 9, 3, GROUPS)
    assert same(fit(hints=Hints(earlier)), GROUPS) == 1


def test_k_does_not_creep():
    texts = subject_texts(600)[0]
    training = fit(texts[:100], k=7)
    for count in range(200, 601, 100):
        hints = Hints(training.fit.predict(texts[:count]).component, np.arange(count) >= count - 100)
        training = fit(texts[:count], hints)
        assert len(training.components) == 7


def test_a_given_k_splits_or_merges_from_there():
    assert same(fit(hints=Hints(np.minimum(GROUPS, 1)), k=3), GROUPS) == 1
    assert same(fit(hints=Hints(np.arange(300) % 12), k=3), GROUPS) == 1
    clusters = fit(hints=Hints(GROUPS), k=20).assignments.component
    assert len(set(clusters)) == len(set(zip(clusters, GROUPS, strict=True))) == 20


@pytest.mark.parametrize("hints", [Hints(np.full(300, -1)), Hints(np.zeros(300, int), np.arange(300) > 5)])
def test_earlier_clusters_of_next_to_nothing_are_ignored(hints):
    assert save_fit(fit(hints=hints).fit) == save_fit(fit().fit)


def test_an_algorithm_that_takes_no_guidance_ignores_earlier_clusters_and_refuses_categories():
    options = {"algorithm": "lda", "k": "auto"}
    assert save_fit(fit(hints=Hints(np.zeros(300, int)), **options).fit) == save_fit(fit(**options).fit)
    with pytest.raises(ValidationError, match="cannot follow"):
        TrainingOptions(categories=[Category(name="Space")], **options)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("with_vectors", [False, True])
@pytest.mark.parametrize("k", ["auto", 4])
def test_words_examples_documents_and_a_name_each_make_a_cluster(k, with_vectors):
    texts = [*TEXTS, *about("garden", 60), *TEXTS[:1] * 9]
    groups = np.array([*GROUPS, *[3] * 60, *[0] * 9])
    vectors = np.eye(16)[groups] + np.random.default_rng(0).normal(0, 0.1, (len(texts), 16)) if with_vectors else None
    categories = [
        Category(name="Sky", words=["Rockets", "lunar orbit", "zxqv"]),
        Category(name="Food", examples=["Simmer the garlic in butter", "An oven recipe with flour"]),
        Category(name="Sport", document_ids=["d2", "d5"]),
        Category(name="Lawn"),
    ]
    training = fit(texts, Hints(category_rows=[[], [], [2, 5], []]), vectors, k=k, categories=categories)
    assert (len(training.components), training.warnings) == (4, [])
    for group, category in enumerate(categories):
        assert members(training, category.name) == np.flatnonzero(groups == group).tolist()


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("algorithm", ["mixture", "nvtc"])
def test_a_small_category_gets_a_cluster_that_the_free_search_would_not_spare(algorithm):
    categories = [Category(name="Money", words=["invoice", "refund", "loan"])]
    training = fit(TEXTS + about("money", 10), k=2, categories=categories, algorithm=algorithm)
    assert members(training, "Money") == list(range(300, 310))
    assert [component.category for component in training.components] == [None, "Money"]


def test_a_category_takes_its_subject_out_of_an_earlier_cluster():
    training = fit(hints=Hints(np.minimum(GROUPS, 1)), categories=[Category(name="Food", words=["oven", "recipe"])])
    assert members(training, "Food") == list(range(1, 300, 3))
    assert same(training, GROUPS) == 1


@pytest.mark.usefixtures("any_size")
def test_a_category_keeps_the_cluster_that_it_has_and_a_new_one_may_take_from_it():
    earlier = np.where(GROUPS > 0, 70, 5)
    categories = [Category(name="Leisure", words=["oven"]), Category(name="Sport", words=["striker", "league"])]
    training = fit(hints=Hints(earlier, category_groups=[70]), categories=categories[:1])
    assert members(training, "Leisure") == np.flatnonzero(GROUPS > 0).tolist()
    training = fit(hints=Hints(earlier, category_groups=[70, -1]), categories=categories)
    assert [members(training, category.name) for category in categories] == [[*range(1, 300, 3)], [*range(2, 300, 3)]]


def test_the_encoder_matches_words_that_the_corpus_lacks(hub_model):
    hub_model()
    categories = [Category(name="Cooking ingredients"), Category(name="Parliamentary elections")]
    training = fit(TEXTS[:120], k=3, encoder="auto", categories=categories)
    assert members(training, "Cooking ingredients") == list(range(1, 120, 3))
    assert ['"Parliamentary elections"' in warning for warning in training.warnings] == [True]


@pytest.mark.parametrize(
    "cues", [{}, {"words": ["volcano", "the"]}, {"examples": ["Lava and magma poured from the volcano today"]}]
)
def test_a_category_that_matches_nothing_is_named_in_a_warning(cues):
    training = fit(k=3, categories=[Category(name="Geology", **cues)])
    assert same(training, GROUPS) == 1
    assert [component.category for component in training.components] == [None] * 3
    assert ['"Geology"' in warning for warning in training.warnings] == [True]


@pytest.mark.parametrize("count", [2, 3, 7, 30])
@pytest.mark.parametrize("k", ["auto", 1, 2])
def test_tiny_corpora(count, k):
    texts, hints = [*TEXTS[:count], "", TEXTS[0]], Hints(np.arange(count + 2), category_rows=[[0]])
    training = fit(texts, hints, k=k, categories=[Category(name="Sky", document_ids=["d0"])])
    assert {0, count + 1} <= set(members(training, "Sky"))
    assert k == "auto" or len(training.components) == k


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1, "categories": [{"name": "a"}, {"name": "b"}]}, "Raise k"),
        ({"categories": [{"name": "Bills"}, {"name": " bills "}]}, '2 are named "bills"'),
        ({"categories": [{"name": " "}]}, "at least 1 character"),
        ({"categories": [{"name": "a", "words": ["b"] * 101}]}, "at most 100"),
        ({"categories": [{"name": name, "document_ids": ["d"] * 1000} for name in "abcdef"]}, "at most 5000"),
    ],
)
def test_bad_categories_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        TrainingOptions(**options)
