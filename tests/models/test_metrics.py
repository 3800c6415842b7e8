import numpy as np
import pytest

from models.metrics import agreement

PERFECT = {"acc": 1, "nmi": 1, "ami": 1, "ari": 1, "information_distance": 0}


def test_any_numbering_of_the_right_clusters_scores_one():
    assert agreement(list("aabbcc"), np.array([2, 2, 0, 0, 1, 1])) == pytest.approx(PERFECT)


def test_a_class_is_matched_to_one_cluster_only():
    assert agreement(list("aaaabb"), np.array([0, 0, 1, 1, 2, 2]))["acc"] == pytest.approx(4 / 6)


def test_unassigned_documents_count_as_wrong_and_unlabelled_ones_not_at_all():
    assert agreement(["a", "a", "b", "b", None], np.array([0, 0, -1, -1, 0]))["acc"] == 0.5
    assert agreement([None, None], np.array([0, 1])) == {}
