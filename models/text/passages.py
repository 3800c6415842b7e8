"""Finds known phrases in texts, joins them into passages, and cuts those out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.arrays import Integers, Mask
from models.text.stream import Stream

# A shorter passage that stops in mid-sentence is a turn of speech, such as "I would like to".
LONG_PASSAGE = 6
_NAME_WORDS = 3
_FILTER_BITS = 16


@dataclass(frozen=True)
class Matches:
    """Occurrences of phrases in a stream."""

    starts: Integers
    ends: Integers
    phrases: Integers  # places among the keys that were looked for

    @classmethod
    def find(cls, phrases: list[tuple[Integers, Integers]], keys: Integers) -> Self:
        """`phrases` are a stream's, and `keys` are sorted."""
        # A look-up in this table rules out most phrases, ten times as fast as the search would.
        shift = np.uint64(64 - _FILTER_BITS)
        may_be_known = np.zeros(2**_FILTER_BITS, bool)
        may_be_known[keys >> shift] = True
        found = []
        for length, (starts, own) in enumerate(phrases, 1):
            likely = np.flatnonzero(may_be_known[(own >> shift).view(np.int64)])
            places = np.searchsorted(keys, own[likely]) % max(len(keys), 1)
            is_known = keys[places] == own[likely]
            known = starts[likely[is_known]]
            found.append((known, known + length, places[is_known]))
        return cls(*map(np.concatenate, zip(*found, strict=True)))

    def __getitem__(self, rows: Mask) -> Self:
        return type(self)(self.starts[rows], self.ends[rows], self.phrases[rows])


def passages(stream: Stream, matches: Matches) -> Mask:
    """The words that the matches cover, but for fragments of a sentence."""
    starts, ends = stretches(stream, covered(len(stream), matches.starts, matches.ends))
    is_before_name = stream.is_name[ends % len(stream)]
    is_whole = np.where(
        ends - starts > 1,
        stream.ends_clause[ends - 1] | is_before_name | (ends - starts >= LONG_PASSAGE),
        stream.is_label[starts] | stream.ends_line[starts] | is_before_name,
    )
    return covered(len(stream), starts[is_whole], ends[is_whole])


def with_names(stream: Stream, in_passage: Mask, *, after_labels: bool = False) -> Mask:
    """Adds the names and numbers that end a passage's clause or its text, or that stand between two passages.

    A label's value may be the subject, so of those only numbers are added, unless `after_labels` asks for all.
    """
    _, starts = stretches(stream, in_passage)
    is_edge = np.append(in_passage, True)
    is_edge[stream.text_offsets] = True
    edges = _next(is_edge, starts)
    ends = np.minimum(edges, _next(~stream.is_name, starts))
    # Without capitals to go by, a name is the word or two before the next passage, in the same clause.
    ends = np.where((edges - starts < _NAME_WORDS) & (_next(stream.ends_clause, starts) >= edges), edges, ends)
    # A label's clause goes on to the end of its value.
    clause_ends = _next(stream.ends_clause, np.where(stream.is_label[starts - 1], starts, starts - 1)) + 1
    ends = np.where(is_edge[ends], ends, np.where(clause_ends <= ends, clause_ends, starts))
    is_short = count_within(stream.is_plain, starts, ends) <= _NAME_WORDS
    if not after_labels:
        is_short &= ~stream.is_label[starts - 1] | (count_within(stream.hashes != 0, starts, ends) == 0)
    return in_passage | covered(len(stream), starts[is_short], ends[is_short])


def cut_out(stream: Stream, keys: Integers) -> list[str]:
    """A text that would have no word left stays whole: then the passage is its message."""
    in_passage = passages(stream, Matches.find(stream.phrases(), keys))
    is_cut = with_names(stream, in_passage)
    for lesser_cut in (in_passage, False):
        has_words = np.logical_or.reduceat(stream.is_plain & ~is_cut, stream.text_offsets[:-1])
        if has_words.all():
            break
        is_cut = np.where(stream.for_each_word(has_words), is_cut, lesser_cut)
    return stream.without(is_cut)


def stretches(stream: Stream, words: Mask) -> tuple[Integers, Integers]:
    """Where each unbroken stretch of those words starts and ends. None runs from one text into the next."""
    is_joined = words & np.roll(words, 1)
    is_joined[stream.text_offsets[:-1]] = False
    return np.flatnonzero(words & ~is_joined), np.flatnonzero(words & ~np.roll(is_joined, -1)) + 1


def count_within(words: Mask, starts: Integers, ends: Integers) -> Integers:
    places = np.flatnonzero(words)
    return np.searchsorted(places, ends) - np.searchsorted(places, starts)


def covered(count: int, starts: Integers, ends: Integers) -> Mask:
    lengths = ends - starts
    iscovered = np.zeros(count, bool)
    iscovered[np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)] = True
    return iscovered


def _next(words: Mask, starts: Integers) -> Integers:
    """The first of those words at or after each start."""
    places = np.append(np.flatnonzero(words), len(words))
    return places[np.searchsorted(places, starts)]
