"""Whether topics read well, measured one way for all algorithms."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Sparse
from models.describe.topics import Topic

_WORDS = 10
_MOST_DOCUMENTS = 50_000


def topic_quality(topics: Sequence[Topic], counts: Sparse) -> dict[str, float]:
    """`npmi` and `topic_diversity` of each topic's ten best terms, by their co-occurrence in the documents."""
    tops = [topic.terms[:_WORDS] for topic in topics if len(topic.terms) > 1]
    if not tops:
        return {}
    used = np.unique(np.concatenate(tops))
    holds = (counts[:: -(-counts.shape[0] // _MOST_DOCUMENTS)][:, used] > 0).astype(np.float64).tocsc()
    return {
        "npmi": float(np.mean([_mean_npmi(holds[:, np.searchsorted(used, terms)]) for terms in tops])),
        "topic_diversity": len(used) / sum(map(len, tops)),
    }


def _mean_npmi(holds: Sparse) -> float:
    """ln(p_ab / p_a p_b) / −ln p_ab over all pairs: −1 for terms that never meet, 1 for terms that always do."""
    shares = (holds.T @ holds).toarray() / holds.shape[0]
    first, second = np.triu_indices(len(shares), 1)
    both = shares[first, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(both / (shares[first, first] * shares[second, second])) / -np.log(both)
    return float(np.select([both == 0, both == 1], [-1, 1], npmi).mean())
