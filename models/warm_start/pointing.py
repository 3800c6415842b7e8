"""The documents that a category's keywords and examples point to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Integers, Mask, Sparse
from models.guidance import Cues

_NEIGHBOURS, _KEYWORD_NEIGHBOURS = 10, 30
_WORDS_BESIDE_VECTORS = 0.3
_CLOSE_VECTORS, _SAME_TEXT = 0.35, 0.999
_BLOCK_EXAMPLES = 64
_FEWEST_HOLDERS, _MANY_HOLDERS = 2, 30
_LEAST_HOLDING, _MOST_VOTES = 0.075, 0.6


@dataclass(frozen=True)
class Pointers:
    """Each array has an entry for each document."""

    votes: Floats
    """Each keyword and example that finds any documents shares out one vote among them."""
    has_keyword: Mask
    shares_words: Mask
    """Nearest to an example that has no vector."""
    is_close: Mask
    """To a cue's vector."""
    is_example: Mask

    def vouch_for(self, extent: Mask) -> bool:
        """Whether the cues mean these documents. Any word turns up somewhere, and any text has nearest neighbours."""
        holders, close = (np.count_nonzero(flags & extent) for flags in (self.has_keyword, self.is_close))
        is_agreed = self.votes[extent].sum() >= _MOST_VOTES * self.votes.sum()
        is_common = holders >= max(_FEWEST_HOLDERS, _LEAST_HOLDING * extent.sum())
        return bool(
            self.is_example.any()
            or close >= np.clip(len(extent) // 100, _FEWEST_HOLDERS, _NEIGHBOURS)
            or (is_common and (is_agreed or holders >= _MANY_HOLDERS))
            or (self.shares_words.any() and is_agreed)
        )


def point(weights: Sparse, vectors: Floats | None, categories: list[Cues]) -> list[Pointers]:
    """For each category, among documents with weights (n, V) and vectors (n, e)."""
    if not categories:
        return []
    postings = weights.T.tocsr()
    return [_pointers(postings, vectors, cues) for cues in categories]


def likeliest_rows(weights: Sparse, vectors: Floats | None, cues: Cues, count: int) -> Integers:
    """The documents nearest to all of a category's cues together."""
    closeness = weights @ (cues.keywords.sum(axis=0) + cues.examples.sum(axis=0))
    for own in cues.keyword_vector, cues.example_vectors:
        if vectors is not None and own is not None:
            closeness += vectors @ own.sum(axis=0)
    rows: Integers = np.argsort(-closeness, kind="stable")[:count]
    return rows


def _pointers(postings: Sparse, vectors: Floats | None, cues: Cues) -> Pointers:
    votes = _keyword_votes(postings, cues.keywords)
    has_keyword = votes > 0
    shares_words, is_close, is_example = np.zeros((3, len(votes)), bool)
    if vectors is not None and cues.keyword_vector is not None:
        cosines = vectors @ cues.keyword_vector[0]
        is_close |= cosines > _CLOSE_VECTORS
        votes += max(1, votes.sum()) * _nearest(cosines * is_close, _KEYWORD_NEIGHBOURS)
    for by_words, by_vector in _example_cosines(postings, vectors, cues):
        if by_vector.any():
            is_example |= by_vector > _SAME_TEXT
            close = by_vector > _CLOSE_VECTORS
            is_close |= close
            vote = _nearest((by_vector + _WORDS_BESIDE_VECTORS * by_words) * close, _NEIGHBOURS)
        else:
            is_example |= by_words > _SAME_TEXT
            vote = _nearest(by_words, _NEIGHBOURS)
            shares_words |= vote > 0
        votes += vote
    return Pointers(votes, has_keyword, shares_words, is_close, is_example)


def _keyword_votes(postings: Sparse, keywords: Sparse) -> Floats:
    """A document has a phrase if it holds all of its terms."""
    shares = np.zeros((keywords.shape[0], postings.shape[1]))
    for phrase, row in enumerate(shares):
        row[:] = _shared_out(postings[keywords[[phrase]].indices].toarray().min(axis=0))
    # A common word says little alone, and much beside the others.
    votes: Floats = shares.sum() * _shared_out(shares.sum(axis=0) * np.square(np.count_nonzero(shares, axis=0)))
    return votes


def _example_cosines(postings: Sparse, vectors: Floats | None, cues: Cues) -> Iterator[tuple[Floats, Floats]]:
    for first in range(0, cues.examples.shape[0], _BLOCK_EXAMPLES):
        rows = slice(first, first + _BLOCK_EXAMPLES)
        by_words = (cues.examples[rows] @ postings).toarray()
        if vectors is None or cues.example_vectors is None:
            yield from zip(by_words, np.zeros_like(by_words), strict=True)
        else:
            yield from zip(by_words, cues.example_vectors[rows] @ vectors.T, strict=True)


def _nearest(cosines: Floats, count: int) -> Floats:
    """One vote, shared among the highest cosines. A small corpus's subjects have few documents to offer."""
    count = min(count, max(2, len(cosines) // 10), len(cosines))
    return _shared_out(np.where(cosines >= np.partition(cosines, -count)[-count], cosines, 0))


def _shared_out(values: Floats) -> Floats:
    shares: Floats = values / max(values.sum(), 1e-9)
    return shares
