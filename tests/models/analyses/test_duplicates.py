import itertools
import random
import string

import pytest

from models.analyses.duplicates import near_duplicate_groups

DRAW = random.Random(0)
WORDS = ["".join(DRAW.choices(string.ascii_lowercase, k=DRAW.randint(2, 9))) for _ in range(2000)]


def groups(texts, **options):
    return [group.tolist() for group in near_duplicate_groups([texts], **options)]


def jaccard(first, second):
    padded = [f"    {text.replace(' ', '')}    " for text in (first, second)]
    ours, theirs = ({text[start : start + 5] for start in range(len(text) - 4)} for text in padded)
    return len(ours & theirs) / len(ours | theirs)


@pytest.mark.parametrize("similarity", [0.6, 0.8])
@pytest.mark.parametrize("length", [6, 30, 200])
def test_agrees_with_the_exact_similarity(length, similarity):
    draw, texts = random.Random(length), []
    for change in range(150):
        words = draw.choices(WORDS, k=length)
        changed = [draw.choice(WORDS) if draw.random() < change / 400 else word for word in words]
        texts += [" ".join(words), " ".join(changed)]
    exact = {(row, row + 1): jaccard(texts[row], texts[row + 1]) for row in range(0, len(texts), 2)}
    surely, possibly = ({pair for pair in exact if exact[pair] >= similarity + margin} for margin in (0.1, -0.1))
    assert 10 < len(surely) <= len(possibly) < len(exact)
    assert surely <= set(map(tuple, groups(texts, similarity=similarity))) <= possibly


@pytest.mark.parametrize(
    "texts",
    [
        ["Where is my e-mail?", "WHERE  is my\nemail", "ｗｈｅｒｅ is my e\0mail!!"],
        ["Straße für café", "STRASSE fu\u0308r cafe\u0301"],
        ["我的订单还没有到。", "我的 订单，还没有到"],
        ["Где мой заказ?", "где мой заказ"],
        ["ok", "OK."],
        ["🙂", "🙂 \ud800"],
    ],
)
def test_case_spacing_and_punctuation_do_not_count(texts):
    assert groups([*texts, "something else"]) == [list(range(len(texts)))]


def test_short_texts_have_to_be_the_same():
    pairs = map("".join, itertools.product(string.ascii_lowercase, repeat=2))
    assert (
        groups([*pairs, "card works", "card never works", "Windows 10", "Windows 11", "काम", "कीमा", "🙂", "🎉"]) == []
    )


def test_empty_texts_are_in_no_group():
    assert groups(["", "", " \n", "...", "...", "hello", "", "hello"]) == [[5, 7]]
    assert groups([""]) == groups([]) == near_duplicate_groups([]) == []


def test_rows_count_across_batches_and_the_largest_group_is_first():
    batches = iter([["refund", "login"], [], ["parcel", "login", "refund"], ["login"]])
    assert [group.tolist() for group in near_duplicate_groups(batches)] == [[1, 3, 5], [0, 4]]


def test_small_changes_do_not_chain():
    texts = [" ".join(WORDS[start : start + 60]) for start in range(200)]
    found = groups(texts)
    assert sum(map(len, found)) > 180
    assert all(jaccard(texts[group[0]], texts[group[-1]]) > 0.5 for group in found)


def test_a_flood_is_one_group():
    alert = " ".join(WORDS[:40])
    texts = ["first", *(f"{alert} {number}" for number in range(20_000)), *["disk full"] * 10_000]
    assert groups(texts) == [list(range(1, 20_001)), list(range(20_001, 30_001))]


@pytest.mark.parametrize("similarity", [0.2, 1.1, float("nan")])
def test_a_similarity_out_of_range_is_refused(similarity):
    with pytest.raises(ValueError, match=r"from 0\.5 to 1"):
        groups(["text"], similarity=similarity)
