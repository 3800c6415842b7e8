import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.fitted.layer import Layer, Part
from models.fitted.lineage import carried_over, difference, losses


def plain(k, name="old"):
    return [Part(number, f"{name} {number}") for number in range(k)]


def carry(earlier, before, after, fresh, new_names=frozenset()):
    is_added = np.zeros(len(before), bool)
    return carried_over(
        earlier, np.array(before), np.array(after), is_added, Layer(fresh, {}), new_names, unused_id=100
    )


@given(st.permutations(range(6)), st.integers(0, 99))
def test_a_renumbered_and_slightly_changed_fit_keeps_every_id_and_name(order, seed):
    random = np.random.default_rng(seed)
    before = np.arange(300) % 6
    after = np.where(random.random(300) < 0.2, random.integers(-1, 6, 300), np.array(order)[before])
    earlier = Layer(plain(6), {7: 2}).merged([4, 1]).renamed(3, "mine")
    layer = carry(earlier, before, after, plain(6, "new"))
    assert ([layer.parts[new] for new in order], layer.moves) == (earlier.parts, {7: 2})


def test_the_larger_part_keeps_the_id_and_a_scattered_cluster_loses_its_own():
    before = [0] * 10 + [1] * 30 + [2] * 30 + [3] * 9
    after = [1] * 6 + [0] * 4 + [2] * 30 + [3] * 30 + [1, 2, 3] * 3
    layer = carry(Layer(plain(4), {0: 3, 1: 2}), before, after, [Part(0, "old 1"), *plain(4, "new")[1:]])
    assert layer.parts == [Part(100, "old 1 (100)"), *plain(3)]
    assert layer.moves == {1: 2}


def test_a_new_category_gets_its_name_and_an_old_one_keeps_what_it_was_renamed_to():
    fresh = [Part(0, "Food", True), Part(1, "Logins", True), Part(2, "new")]
    earlier = Layer(plain(3), {}).renamed(0, "mine").renamed(1, "Misc").renamed(2, "Food")
    layer = carry(earlier, [0, 0, 1, 1, 2, 2], [1, 1, 0, 0, 2, 2], fresh, new_names={"Food"})
    assert layer.parts == [Part(1, "Food", True), Part(0, "mine", True), Part(2, "Food (2)", True)]


def test_a_merge_of_many_is_continued_whole_and_what_is_lost_is_named():
    earlier = Layer(plain(8), {0: 0, 1: 7}).merged(range(6)).renamed(0, "Noise").renamed(7, "mine")
    layer = carry(earlier, np.repeat(range(8), [10] * 6 + [30, 20]), np.repeat([0, 1], [60, 50]), plain(2, "new"))
    assert (layer.parts, layer.moves) == ([Part(0, "Noise", True), Part(6, "old 6")], {0: 0})
    assert [warning[:27] for warning in losses(earlier, layer)] == [
        "No cluster continues 'mine'",
        "1 documents are no longer m",
    ]


def test_a_difference_names_each_kind_of_change():
    before = np.repeat([0, 0, 1, 2, 5, -1], 10)
    after = np.repeat([0, 7, 1, 1, 5, 8], 10)
    before[-1] = 5
    found = difference([0, 1, 2, 5], [0, 1, 5, 7, 8], before, after)
    assert (found.kept, found.appeared, found.vanished) == ([0, 1, 5], [7, 8], [2])
    assert (found.split, found.merged, found.same_cluster_share) == ({0: [0, 7]}, {1: [1, 2]}, 30 / 51)
    assert found.flows == [(0, 0, 10), (0, 7, 10), (1, 1, 10), (2, 1, 10), (5, 5, 10), (5, 8, 1)]
