import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import subject_texts


def names(texts, k):
    return [
        component.name
        for component in train(texts, TrainingOptions(k=k, algorithm="mixture", encoder="none")).components
    ]


@pytest.mark.parametrize(("written", "phrase"), [("Exchange rates", "exchange rates"), ("top-up", "top up")])
def test_words_that_go_together_name_a_cluster_together(written, phrase):
    draw = random.Random(0)
    own = [
        f"{written}. {', '.join(draw.sample(['wrong', 'slow', 'euro', 'bank', 'card', 'app', 'fee'], 3))}"
        for _ in range(30)
    ]
    assert any(name.split(", ")[0] == phrase for name in names(own + subject_texts(90)[0], 4))


@given(st.integers(0, 99), st.integers(2, 12))
def test_names_are_distinct_and_have_one_to_four_words(seed, k):
    found = names(subject_texts(40, seed)[0], k)
    assert len({frozenset(name.replace(",", "").split()) for name in found}) == len(found)
    assert all(1 <= len(name.split()) <= 4 for name in found)
