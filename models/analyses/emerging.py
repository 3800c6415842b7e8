"""New subjects among the documents that were added since a model was trained."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.analyses.novelty import new_subjects
from models.arrays import Integers, Mask
from models.copies import thin_out_copies
from models.describe.names import Wording, name_clusters
from models.describe.topics import cluster_topics
from models.options import TrainingOptions
from models.text.analyzer import Analyzer
from models.text.vocabulary import Vocabulary

# A text's opening tells its subject, and bounds the time that a request takes.
_OPENING_CHARACTERS = 2000
_WORDS = 10


@dataclass(frozen=True)
class NewGroup:
    rows: list[int]
    """Of the added texts, the most typical first."""
    name: str
    words: list[str]


def find_new_groups(
    added: Sequence[str], added_fit: Mask, known: Sequence[str], options: TrainingOptions
) -> list[NewGroup]:
    """The largest first. `added_fit` holds the added texts' `fits`, and `known` is a random sample of training texts.

    The model's vocabulary lacks the very words that are new, so the texts are read afresh.
    """
    if not (len(added) and len(known)):
        return []
    # Copies arrive together, and are no separate evidence.
    kept, stand_in = thin_out_copies(added, None)
    sampled = [*(added[row] for row in kept), *(known[row] for row in thin_out_copies(known, None)[0])]
    texts = [text[:_OPENING_CHARACTERS] for text in sampled]
    vocabulary, terms = Vocabulary.fit(texts, Analyzer.for_corpus(texts, options.language, options.stop_words))
    is_suspect = np.pad(np.logical_not(added_fit[kept]), (0, len(texts) - len(kept)))
    groups = new_subjects(vocabulary.weights(terms.counts), np.arange(len(texts)) < len(kept), is_suspect)
    if not groups:
        return []
    group_of = np.full(len(texts), len(groups))
    for number, rows in enumerate(groups):
        group_of[rows] = number
    topics = cluster_topics(terms.counts, group_of, len(groups) + 1)
    random = np.random.default_rng(options.seed)
    wordings = [
        Wording([texts[row] for row in random.permutation(rows)], topic, vocabulary)
        for rows, topic in zip(groups, topics, strict=False)
    ]
    found = [
        NewGroup(
            _with_copies(rows, stand_in),
            name,
            [wording.spelling(term) for term in wording.topic.terms[:_WORDS].tolist()],
        )
        for rows, name, wording in zip(groups, name_clusters(wordings), wordings, strict=True)
    ]
    return sorted(found, key=lambda group: -len(group.rows))


def _with_copies(rows: Integers, stand_in: Integers) -> list[int]:
    """The texts that `rows` stand for, in their order."""
    place_of = {row: place for place, row in enumerate(rows.tolist())}
    return sorted(np.flatnonzero(np.isin(stand_in, rows)).tolist(), key=lambda text: place_of[stand_in[text]])
