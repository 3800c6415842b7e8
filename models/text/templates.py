"""Tells which of a corpus's repeated passages are templates, and which are messages.

A signature comes with a message, and with messages on any subject. An alert or a frequent question comes with none,
and a common subject line comes with messages on its own subject.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from models.arrays import Floats, Integers, Mask, Sparse
from models.text.messages import find_messages
from models.text.passages import LONG_PASSAGE, Matches, count_within, covered, passages, stretches, with_names
from models.text.stream import Stream
from models.text.subjects import keeps_to_a_subject, leans_to_a_subject

_SMALLEST_SHARE = 0.015
# A few words recur by chance more readily than a sentence does.
_SMALLEST_SHORT_SHARE = 0.03
_FEWEST_TEXTS = 8
_MOSTLY = 0.7
_SIGNATURE_WORDS = 4
_MOST_PHRASES = 10_000
# A stock sentence can be a text's message only if it is rarer than a greeting.
_STOCK_MESSAGE_SHARE = 0.15
_MOST_ALONE = 0.5
# Templates that make up less of the average text cannot move a cluster, and are not worth a pass over the corpus.
_NOTABLE_SHARE = 0.005
_NONE = np.empty(0, np.uint64)


def find_templates(texts: Sequence[str], stop_words: Sequence[str]) -> Integers:
    """The sorted keys of the templates' phrases. The texts are distinct."""
    if len(texts) < _FEWEST_TEXTS:
        return _NONE
    stream = Stream(texts)
    keys, matches = _repeated(stream, max(_FEWEST_TEXTS, _SMALLEST_SHARE * len(texts)))
    if not len(matches.starts):
        return _NONE
    is_apart, is_signature = _placing(stream, matches, len(keys))
    matches = matches[is_apart[matches.phrases]]
    frequency = _holders(stream, matches, len(keys)).sum(axis=1)

    is_content = stream.is_plain & ~np.isin(stream.hashes, Stream([*stop_words, ""]).hashes)
    is_usual = passages(stream, matches[frequency[matches.phrases] > _STOCK_MESSAGE_SHARE * len(texts)])
    is_message, free_from = find_messages(stream, passages(stream, matches), is_usual, is_content)
    beside = _holders(stream, matches[matches.starts >= free_from[stream.text_of(matches.starts)]], len(keys))
    is_template = is_apart & (beside.sum(axis=1) >= (1 - _MOST_ALONE) * frequency)
    # An agent may well keep to one subject, but should not give it a name.
    doubtful = np.flatnonzero(is_template & ~is_signature)
    words = _word_sets(stream, is_message & is_content)
    is_template[doubtful] = ~keeps_to_a_subject(beside[doubtful], words)
    text_starts = stream.text_offsets[stream.text_of(matches.starts)]
    is_heading = (count_within(is_message, text_starts, matches.starts) == 0) & ~stream.is_label[matches.ends - 1]
    headings = np.flatnonzero(is_template & (_share(matches, is_heading, len(keys)) >= _MOSTLY))
    is_template[headings] = ~leans_to_a_subject(beside[headings], words)

    is_cut = passages(stream, matches[is_template[matches.phrases]]) & is_content
    cut, content = (np.add.reduceat(words, stream.text_offsets[:-1], dtype=int) for words in (is_cut, is_content))
    return keys[is_template] if np.mean(cut / np.maximum(content, 1)) >= _NOTABLE_SHARE else _NONE


def _repeated(stream: Stream, needed: float) -> tuple[Integers, Matches]:
    phrases = stream.phrases()
    keys, uses = np.unique(np.concatenate([own for _, own in phrases]), return_counts=True)
    keys, uses = keys[uses >= needed], uses[uses >= needed]
    keys = np.sort(keys[np.argsort(-uses, kind="stable")[:_MOST_PHRASES]])
    matches = Matches.find(phrases, keys)
    return keys, matches[_holders(stream, matches, len(keys)).sum(axis=1)[matches.phrases] >= needed]


def _placing(stream: Stream, matches: Matches, count: int) -> tuple[Mask, Mask]:
    """For each phrase, whether it mostly stands apart from the prose, and whether it is part of a signature.

    A long passage always stands apart. A short one must be a label, a line of its own, or at an end of its text.
    """
    in_passage = passages(stream, matches)
    starts, ends = stretches(stream, with_names(stream, in_passage, after_labels=True))
    length = count_within(in_passage & stream.is_plain, starts, ends)
    is_first, is_last = np.isin(starts, stream.text_offsets), np.isin(ends, stream.text_offsets)
    is_line = stream.ends_line[starts - 1] & stream.ends_line[ends - 1]
    is_label = count_within(stream.is_label, starts, ends) * (stream.starts_clause | stream.is_capital)[starts] > 0
    is_set_off = is_line | is_label | is_last | (is_first & stream.ends_clause[ends - 1])

    def share_within(stretch: Mask, among: Mask | bool = True) -> Floats:
        is_within = (in_passage & covered(len(stream), starts[stretch], ends[stretch]))[matches.starts]
        return _share(matches, is_within & among, count)

    is_long = length >= LONG_PASSAGE
    frequency = _holders(stream, matches, count).sum(axis=1) / stream.text_count
    is_apart = np.where(frequency >= _SMALLEST_SHORT_SHARE, share_within(is_long | is_set_off), share_within(is_long))
    has_capitals = 2 * count_within(stream.is_capital, matches.starts, matches.ends) >= matches.ends - matches.starts
    is_closing = is_last & ~is_first & (length >= _SIGNATURE_WORDS)
    return is_apart >= _MOSTLY, share_within(is_closing, has_capitals) >= _MOSTLY


def _share(matches: Matches, is_so: Mask, count: int) -> Floats:
    """Of each phrase's matches."""
    return np.bincount(matches.phrases, is_so, count) / np.maximum(np.bincount(matches.phrases, minlength=count), 1)


def _holders(stream: Stream, matches: Matches, count: int) -> Sparse:
    """(phrases, texts)"""
    return _incidence(matches.phrases, stream.text_of(matches.starts), (count, stream.text_count))


def _word_sets(stream: Stream, is_counted: Mask) -> Sparse:
    """(texts, words)"""
    distinct, columns = np.unique(stream.hashes[is_counted], return_inverse=True)
    return _incidence(stream.text_of(np.flatnonzero(is_counted)), columns, (stream.text_count, len(distinct)))


def _incidence(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape).astype(np.int32)
