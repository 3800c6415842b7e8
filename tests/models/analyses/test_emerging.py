import subprocess
import sys

import numpy as np
import pytest

from models.analyses.emerging import find_new_groups
from models.options import TrainingOptions
from tests.harness.corpora import ROOT, SUBJECTS, subject_texts

KNOWN = subject_texts(900)[0]
NEW = {
    "garden": "tulip compost hedge shovel seedling lawn weed trellis orchard mulch rake blossom",
    "money": "invoice mortgage refund pension deposit interest banker loan salary cheque audit tax",
}


def find(added, known=KNOWN, **options):
    return find_new_groups(added, np.ones(len(added), bool), known, TrainingOptions(language="en", **options))


def new_texts(subject, count):
    return subject_texts(count, 2, {subject: NEW[subject]})[0]


@pytest.mark.parametrize("ordinary", [0, 300])
def test_each_new_subject_is_one_named_group(ordinary):
    added = [*new_texts("money", 25), *new_texts("garden", 80), *subject_texts(ordinary, seed=1)[0]]
    garden, money = find(added)
    assert (sorted(money.rows), sorted(garden.rows)) == (list(range(25)), list(range(25, 105)))
    for group, subject in (garden, "garden"), (money, "money"):
        assert {*group.words, *group.name.replace(",", "").split()} <= set(NEW[subject].split())
    assert find(added) == [garden, money]


def test_the_most_typical_text_is_first_and_stop_words_hold():
    [group] = find([*new_texts("garden", 40), NEW["garden"]], stop_words=["tulips"])
    assert group.rows[0] == 40
    assert "tulip" not in group.words


@pytest.mark.parametrize("count", [1, 30, 300, 3000])
def test_known_subjects_raise_nothing(count):
    assert find(subject_texts(count, seed=count)[0]) == []


def test_a_surge_of_a_known_subject_is_not_new():
    assert find(subject_texts(400, 1, {"space": SUBJECTS["space"]})[0]) == []


def test_a_new_message_sent_many_times_is_a_group():
    [group] = find(["Disk quota exceeded"] * 40 + subject_texts(100, seed=1)[0])
    assert sorted(group.rows) == list(range(40))


@pytest.mark.parametrize(("added", "known"), [([], KNOWN), (KNOWN, []), ([""] * 30, KNOWN), (["the"] * 30, [" "] * 30)])
def test_nothing_to_compare_raises_nothing(added, known):
    assert find(added, known) == []


def test_needs_no_heavy_library():
    modules = "models.analyses.emerging, models.analyses.duplicates"
    check = f"import sys, {modules}; assert not {{'torch', 'numba', 'sklearn'}} & {{*sys.modules}}"
    subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=True)


def test_copies_are_listed_but_are_no_separate_evidence():
    assert find(new_texts("garden", 6) * 2) == []
    [group] = find([*subject_texts(50, seed=1)[0], *[NEW["money"]] * 100])
    assert group.rows == list(range(50, 150))
