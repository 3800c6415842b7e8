import numpy as np

from models.guidance import Hints
from models.options import TrainingOptions
from models.training import train
from models.unsampled import Unsampled
from tests.harness.corpora import subject_texts

TEXTS, _ = subject_texts(600)
OPTIONS = TrainingOptions(k=3, algorithm="mixture", encoder="none", language="en")


def streamed(sample, rest, hints=None, options=OPTIONS):
    blocks = ((rest[start : start + 100], None) for start in range(0, len(rest), 100))
    return train(sample, options, hints=hints or Hints(), unsampled=Unsampled(len(rest), blocks))


def test_a_word_that_the_sample_misplaces_is_set_right_by_the_rest():
    sample = [f"{text} zebra" if row in (0, 3) else text for row, text in enumerate(TEXTS[:120])]
    rest = [f"{text} zebra" if row % 3 == 1 else text for row, text in enumerate(TEXTS[120:])]
    alone, refined = train(sample, OPTIONS), streamed(sample, rest)
    assert alone.fit.predict(["zebra"]).component[0] == alone.clusters[0]
    assert refined.fit.predict(["zebra"]).component[0] == refined.clusters[1]


def test_blocks_with_nothing_to_go_on_and_floods_of_copies_change_no_cluster():
    training = streamed(TEXTS[:120], [*[""] * 100, *["unheard of"] * 100, *[TEXTS[0]] * 2000, *TEXTS[120:]])
    assert set(training.clusters[120:320]) == {-1}
    np.testing.assert_array_equal(training.clusters[2320:], np.tile(training.clusters[:3], 160))


def test_an_earlier_group_that_only_the_rest_has_is_left_free():
    earlier = np.append(np.arange(590) % 3, [7] * 10)
    training = streamed(TEXTS[:120], TEXTS[120:], Hints(earlier))
    np.testing.assert_array_equal(training.clusters, np.tile(training.clusters[:3], 200))


def test_no_encoder_is_chosen_where_the_whole_corpus_would_take_too_long(monkeypatch):
    monkeypatch.setattr("models.encoders.choice._MOST_ENCODED_WORDS", 2000)
    assert streamed(TEXTS[:120], TEXTS[120:], options=TrainingOptions(algorithm="mixture")).options.encoder == "none"
