from models.analyses.hierarchy import joins


def test_clusters_that_are_each_others_second_choice_join_first():
    choices = [([0, 2, 1], 90), ([2, 0, 3], 50), ([1, 3, 0], 500), ([3, 1, 0], 10), ([3, 0, 1], 1)]
    joined = joins(choices, k=5)
    assert sorted(joined[:2, :2].tolist()) == [[0, 2], [1, 3]]
    assert joined[-1].tolist() == [4, 7, 1, 5]
    assert joins([([0], 3)], k=1).shape == (0, 4)
