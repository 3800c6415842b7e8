"""What a person reads about a fit's components and dimensions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from models.arrays import Floats, Sparse
from models.describe.names import Wording, name_clusters
from models.describe.topics import Topic, dimension_topics
from models.fitted.assignments import Assignments
from models.text.vocabulary import Vocabulary

WeightedWords: TypeAlias = list[tuple[str, float]]
_EXAMPLES = 5
_WORDING_DOCUMENTS = 500


@dataclass(frozen=True)
class Component:
    name: str
    words: WeightedWords
    examples: list[int]
    """Rows of the training texts, the most typical first."""
    category: str | None = None
    """The user's category that it stands for, which is then its name too."""


def describe_components(
    topics: Sequence[Topic],
    texts: Sequence[str],
    counts: Sparse,
    assignments: Assignments,
    vocabulary: Vocabulary,
    random: np.random.Generator,
) -> list[Component]:
    clusters = assignments.component
    placed = np.flatnonzero(clusters >= 0)
    by_cluster = placed[np.lexsort((-assignments.typicality[placed], clusters[placed]))]
    members = np.split(by_cluster, np.cumsum(np.bincount(clusters[placed]))[:-1])
    wordings = [
        Wording([texts[row] for row in random.permutation(rows)[:_WORDING_DOCUMENTS]], topic, vocabulary)
        for rows, topic in zip(members, topics, strict=True)
    ]
    return [
        Component(name, _spelled(wording.topic, wording.spelling), _distinct_examples(rows.tolist(), counts))
        for name, wording, rows in zip(name_clusters(wordings), wordings, members, strict=True)
    ]


def describe_dimensions(
    weights: Floats, counts: Sparse, embeddings: Floats, vocabulary: Vocabulary
) -> list[WeightedWords]:
    return [_spelled(topic, vocabulary.words.__getitem__) for topic in dimension_topics(weights, counts, embeddings)]


def _spelled(topic: Topic, spelling: Callable[[int], str]) -> WeightedWords:
    return [(spelling(term), weight) for term, weight in zip(topic.terms.tolist(), topic.weights.tolist(), strict=True)]


def _distinct_examples(rows: list[int], counts: Sparse) -> list[int]:
    """Texts that differ only in case, numbers or stop words count as one."""
    first_with: dict[bytes | int, int] = {}
    for row in rows:
        first_with.setdefault(counts.indices[counts.indptr[row] : counts.indptr[row + 1]].tobytes() or row, row)
        if len(first_with) == _EXAMPLES:
            break
    return list(first_with.values())
