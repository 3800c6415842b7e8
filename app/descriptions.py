"""A model's clusters as they are now, after additions, deletions and edits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from app import memory
from app.memory import remembered
from app.results import Result, Snippet, snippets
from models.describe.topics import TOPIC_WORDS
from store import fits
from store.database import Row
from store.documents import SNIPPET_CHARACTERS
from store.filters import Filter

_EXAMPLES = 5


@dataclass(frozen=True)
class Description:
    id: int
    name: str
    size: int
    words: list[tuple[str, float]]
    examples: list[Snippet]


@remembered(64, memory.EVERYTHING)
def sizes(result: Result) -> dict[int, int]:
    """By cluster, the largest first."""
    counts = np.bincount(result.clusters + 1, minlength=max(result.layer.clusters) + 2)[1:].tolist()
    return dict(Counter({cluster: counts[cluster] for cluster in sorted(result.layer.clusters)}).most_common())


@remembered(64, memory.EVERYTHING)
def described(result: Result) -> list[Description]:
    """The largest first."""
    components = fits.components(result.connection, result.model.fit_key)
    stored = result.documents.snippets_of([example for part in components for example in part.examples])
    parts: dict[int, list[Row]] = {cluster: [] for cluster in result.layer.clusters}
    for part in components:
        parts[result.layer.parts[part.number].cluster] += [part] * bool(part.size)
    return [
        Description(
            cluster,
            result.layer.clusters[cluster].name,
            size,
            _words(parts[cluster]),
            _examples(result, cluster, parts[cluster], stored),
        )
        for cluster, size in sizes(result).items()
    ]


def _words(parts: Sequence[Row]) -> list[tuple[str, float]]:
    if len(parts) == 1:
        return [(word, weight) for word, weight in parts[0].words]
    weights: dict[str, float] = {}
    for part in parts:
        for word, weight in part.words:
            weights[word] = weights.get(word, 0) + part.size * weight
    best = sorted(weights.items(), key=lambda pair: -pair[1])[:TOPIC_WORDS]
    total = sum(weight for _, weight in best)
    return [(word, weight / total) for word, weight in best]


def _examples(result: Result, cluster: int, parts: Sequence[Row], stored: dict[str, Row]) -> list[Snippet]:
    """Those chosen in training, from each component in turn. The most typical members stand in for any that left."""
    chosen = [name for name in chain(*zip_longest(*(part.examples for part in parts))) if name is not None]
    rows = [stored[name] for name in chosen if name in stored]
    examples = snippets([row for row in rows if result.named_cluster(row)["cluster"] == cluster])
    if len(examples) < min(len(chosen), _EXAMPLES):
        for row in result.documents.members((-1, -1), 10 * _EXAMPLES, Filter(result.members(cluster))):
            examples.append(Snippet(document_id=row.id, snippet=row.text and row.text[:SNIPPET_CHARACTERS]))
    distinct: dict[str, Snippet] = {}
    for example in examples:
        distinct.setdefault(example.snippet or example.document_id, example)
    return list(distinct.values())[:_EXAMPLES]
