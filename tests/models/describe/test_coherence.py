from itertools import combinations
from math import log

import numpy as np
import pytest
from scipy import sparse

from models.describe.coherence import topic_quality
from models.describe.topics import Topic


def quality(holds, *tops):
    return topic_quality([Topic(np.array(top), np.ones(len(top))) for top in tops], sparse.csr_array(holds * 2.0))


def test_npmi_is_the_mean_over_pairs_and_diversity_the_share_of_distinct_words():
    holds = np.random.default_rng(0).random((200, 20)) < 0.3
    tops = range(12), range(15, 5, -1)

    def npmi(one, other):
        both = (holds[:, one] & holds[:, other]).mean()
        return log(both / holds[:, one].mean() / holds[:, other].mean()) / -log(both)

    naive = np.mean([npmi(*pair) for top in tops for pair in combinations(top[:10], 2)])
    assert quality(holds, *tops) == pytest.approx({"npmi": naive, "topic_diversity": 16 / 20})


def test_words_that_always_or_never_meet():
    holds = np.array([[1, 1, 0, 1, 1], [0, 0, 1, 1, 1]])
    assert [quality(holds, pair)["npmi"] for pair in ([0, 1], [0, 2], [3, 4])] == pytest.approx([1, -1, 1])
