"""Groups of texts that are the same or nearly so.

Two texts are as similar as the Jaccard index of their shingles, the runs of five letters or digits that are left once
case, spacing and punctuation are gone. Letters need no word breaker, and so serve any script. The index is estimated
from a one-permutation MinHash of 128 bytes, to within about 0.035, and more closely for short texts.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from models.arrays import Floats, Integers, Mask

LEAST_SIMILARITY = 0.5
_SHINGLE = 5
_BIN_BITS = 7
_BINS = 1 << _BIN_BITS
_EMPTY = 0
_BINS_PER_BAND = 4
# Both keep the work within the processor's cache.
_BLOCK_CHARACTERS, _BLOCK_PAIRS = 100_000, 2048
_MULTIPLIER = np.uint32(0x9E3779B1)
_NO_HASH = np.iinfo(np.uint32).max


def near_duplicate_groups(batches: Iterable[Sequence[str]], similarity: float = 0.8) -> list[Integers]:
    """Rows, counted across the batches and ascending within a group. The largest group is first.

    Every member is that similar to one text of its group, so a chain of small changes does not join its two ends.
    """
    if not LEAST_SIMILARITY <= similarity <= 1:
        raise ValueError(f"similarity must be from {LEAST_SIMILARITY} to 1")
    blocks = (_signatures(block) for batch in batches for block in _blocks(batch))
    signatures = np.concatenate([np.empty((0, _BINS), np.uint8), *blocks])
    rows = np.flatnonzero(signatures.any(axis=1))
    _, firsts, distinct_of, copies = np.unique(
        _fingerprints(signatures)[rows], return_index=True, return_inverse=True, return_counts=True
    )
    signatures = signatures[rows[firsts]]
    group_of = _leaders(signatures, copies, similarity)[distinct_of]
    has_company = np.bincount(group_of)[group_of] > 1
    rows, group_of = rows[has_company], group_of[has_company]
    order = np.argsort(group_of, kind="stable")
    groups = np.split(rows[order], np.flatnonzero(np.diff(group_of[order])) + 1) if len(rows) else []
    return sorted(groups, key=lambda group: (-len(group), group[0]))


def _blocks(texts: Sequence[str]) -> Iterator[list[str]]:
    block, characters = [], 0
    for text in texts:
        block.append(unicodedata.normalize("NFKC", text).casefold())
        characters += len(text) + _SHINGLE
        if characters >= _BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def _signatures(texts: list[str]) -> Integers:
    """(texts, bins): a byte of the least hash that falls in each bin. A text with no letters has only empty bins."""
    hashes, counts = _shingle_hashes(texts)
    least = np.full(len(texts) * _BINS, _NO_HASH, np.uint32)
    np.minimum.at(least, np.repeat(np.arange(0, len(least), _BINS), counts) + (hashes >> (32 - _BIN_BITS)), hashes)
    signatures = np.where(least == _NO_HASH, _EMPTY, 1 + least % 255).astype(np.uint8).reshape(-1, _BINS)
    signatures[counts < _SHINGLE] = _EMPTY
    return signatures


def _shingle_hashes(texts: list[str]) -> tuple[Integers, Integers]:
    """The hashes, text after text, and how many each text has. Shingles run over both ends, so "ok" has six."""
    gap = "\0" * (_SHINGLE - 1)
    joined = gap.join(["", *(text.replace("\0", "") for text in texts), ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = codes.compress(_is_kept().take(codes, mode="clip"))
    hashes = np.zeros(len(codes) - len(gap), np.uint32)
    for offset in range(_SHINGLE):
        hashes += codes[offset : offset + len(hashes)]
        hashes *= _MULTIPLIER
        hashes ^= hashes >> 15
    hashes *= _MULTIPLIER
    return hashes, np.diff(np.flatnonzero(codes == 0)[:: len(gap)])


@cache
def _is_kept() -> Mask:
    """By code point: the gap, letters, marks, digits and pictures. The last entry stands for all later Han."""
    categories = map(unicodedata.category, map(chr, range(1, 0x20001)))
    return np.array([True, *(category[0] in "LMN" or category == "So" for category in categories)])


def _fingerprints(signatures: Integers) -> Integers:
    fingerprints = np.zeros(len(signatures), np.uint64)
    for part in signatures.view(np.uint64).T:
        fingerprints = (fingerprints ^ (fingerprints >> 32)) * _MULTIPLIER + part
    return fingerprints


def _leaders(signatures: Integers, copies: Integers, similarity: float) -> Integers:
    """For each signature, the one that leads its group.

    Of the leaders that agree on a band, each is compared with the strongest alone, which keeps a flood linear.
    """
    everyone = np.arange(len(signatures))
    leader_of = everyone.copy()
    for keys in _band_keys(signatures):
        leaders = np.flatnonzero(leader_of == everyone)
        sizes = np.bincount(leader_of, copies)[leaders].astype(np.int64)
        leaders = leaders[np.argsort((keys[leaders].astype(np.int64) << 31) - sizes, kind="stable")]
        is_head = np.diff(keys[leaders], prepend=-1) != 0
        heads, rivals = leaders[is_head][np.cumsum(is_head) - 1][~is_head], leaders[~is_head]
        joins = _similarities(signatures, rivals, heads) >= similarity
        leader_of[rivals[joins]] = heads[joins]
        # The followers of a leader that has joined another come along only if they are like the new one themselves.
        followers = np.flatnonzero(leader_of[leader_of] != leader_of)
        heads = leader_of[leader_of[followers]]
        leader_of[followers] = np.where(_similarities(signatures, followers, heads) >= similarity, heads, followers)
    return leader_of


def _band_keys(signatures: Integers) -> Iterator[Integers]:
    """Numbers on each of which two texts agree with a chance of about their similarity to the fourth power."""
    bins = np.ascontiguousarray(signatures.T)
    # An empty bin borrows from the one before, around the ring, or all short texts would agree.
    for place in [*range(_BINS)] * 2:
        bins[place] += bins[place - 1] * (bins[place] == _EMPTY)
    bands = _BINS // _BINS_PER_BAND
    for band in range(bands):
        yield np.column_stack(list(bins[band::bands])).view(np.uint32)[:, 0]


def _similarities(signatures: Integers, rows: Integers, others: Integers) -> Floats:
    similarities = np.empty(len(rows))
    for first in range(0, len(rows), _BLOCK_PAIRS):
        pairs = slice(first, first + _BLOCK_PAIRS)
        ours, theirs = signatures.take(rows[pairs], axis=0), signatures.take(others[pairs], axis=0)
        filled = _count((ours | theirs) != _EMPTY)
        similarities[pairs] = (filled - _count(ours != theirs)) / filled
    return similarities


def _count(flags: Mask) -> Integers:
    counts: Integers = flags.view(np.uint8).sum(axis=1, dtype=np.uint8)
    return counts
