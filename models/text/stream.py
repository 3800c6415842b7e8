"""Texts as one array of hashed words, in which passages are found and cut out without a loop over the words.

Saved fits hold these hashes, so the way they are computed must not change.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from models.arrays import Integers, Mask
from models.text.words import is_unspaced

_SPACE, _BREAK, _COLON, _LETTER, _CAPITAL, _CODE, _ALONE, _LINE = (1 << bit for bit in range(8))
_BREAKS = "\t.,;:!?|)]…。，、；：！？）।؟،"
_MIXER = np.uint64(0x9E3779B97F4A7C15)
PHRASE_WORDS = 4


class Stream:
    """A word is what stands between spaces, or one character of a script that has none.

    Its hash is that of its letters, whatever their case, so all numbers are alike. A clause ends at punctuation or at
    the end of a line.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        kinds_of, values_of = _characters()
        self._codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
        self._text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        codes = self._codes.astype(np.intp)
        kinds = kinds_of.take(codes, mode="clip")
        begins = np.ones(len(kinds), bool)
        begins[1:] = (kinds[:-1] & (_SPACE | _ALONE) | kinds[1:] & _ALONE != 0) & (kinds[1:] & _SPACE == 0)
        # So each text has a word, if only an empty one.
        begins[self._text_starts[:-1]] = True
        self._starts = np.flatnonzero(begins)
        flags = np.bitwise_or.reduceat(kinds, self._starts)
        values = values_of.take(codes, mode="clip")
        # The first letter counts again, which tells most anagrams apart.
        self.hashes = np.add.reduceat(values, self._starts, dtype=np.uint32) + 2 * values[self._starts]

        self.text_count = len(texts)
        self.text_offsets: Integers = np.searchsorted(self._starts, self._text_starts)
        self.is_plain: Mask = flags & (_LETTER | _CODE) == _LETTER
        """Has letters, and is no address or code."""
        self.is_capital: Mask = (flags & _CAPITAL != 0) & (self.hashes != 3 * values_of[[ord("I")]])
        self.is_name: Mask = self.is_capital | ~self.is_plain
        """What varies within a signature: names, numbers, addresses."""
        self.is_label: Mask = self.is_plain & (flags & _COLON != 0)
        is_sign = flags & (_LETTER | _CODE) == 0
        self.ends_clause: Mask = (flags & _BREAK != 0) | is_sign | np.roll(is_sign, -1)
        self.ends_line: Mask = flags & _LINE != 0
        self.starts_clause: Mask = np.roll(self.ends_clause, 1)

    def __len__(self) -> int:
        return len(self.hashes)

    def text_of(self, words: Integers) -> Integers:
        return np.searchsorted(self.text_offsets, words, side="right") - 1

    def for_each_word(self, of_texts: np.ndarray) -> np.ndarray:
        return np.repeat(of_texts, np.diff(self.text_offsets))

    def phrases(self) -> list[tuple[Integers, Integers]]:
        """For each length from 1 to PHRASE_WORDS, where phrases start, and their keys. None runs over a clause's end.

        A shorter phrase counts only where it is set off, as a label, its value or a closing is.
        """
        hashes = np.concatenate([self.hashes, np.zeros(PHRASE_WORDS, np.uint32)], dtype=np.uint64)
        opens, closes = self.starts_clause | self.is_capital, self.ends_clause | np.roll(self.is_name, -1)
        # A label's value of one or two words, such as a name.
        may_end = self.is_capital & (self.ends_clause | np.roll(self.is_name, -1))
        is_value = np.roll(self.is_label, 1) & may_end & (self.ends_clause | np.roll(may_end, -1))
        is_value |= np.roll(is_value & ~self.ends_clause, 1)
        lone = np.flatnonzero(self.is_plain & (self.is_label | is_value | (self.starts_clause & self.ends_clause)))
        found: list[tuple[Integers, Integers]] = [(lone, (hashes[lone] * 2 + self.is_label[lone]) * _MIXER)]
        is_set_off = {2: opens & np.roll(closes, -1), 3: (opens & np.roll(closes, -2)) | np.roll(self.ends_clause, -2)}
        keys, is_phrase = hashes[: len(self)] * _MIXER, np.ones(len(self), bool)
        goes_on = ~self.ends_clause & (self.hashes != np.roll(self.hashes, -1))
        for length in range(2, PHRASE_WORDS + 1):
            keys += hashes[length - 1 : length - 1 + len(self)]
            keys *= _MIXER
            is_phrase &= np.roll(goes_on, 2 - length)
            starts = np.flatnonzero(is_phrase & is_set_off.get(length, True))
            found.append((starts, keys[starts]))
        return found

    def without(self, is_cut: Mask) -> list[str]:
        """The texts without those words, and without the space that follows each."""
        is_kept = np.repeat(~is_cut, np.diff(self._starts, append=len(self._codes)))
        is_kept[self._text_starts[1:] - 1] = True
        joined = self._codes[is_kept].tobytes().decode("utf-32-le", "surrogatepass")
        ends = np.cumsum(np.add.reduceat(is_kept, self._text_starts[:-1], dtype=np.intp)).tolist()
        return [joined[start : end - 1] for start, end in zip([0, *ends], ends, strict=False)]


@cache
def _characters() -> tuple[Integers, Integers]:
    """Each character's kind, and what it adds to its word's hash. Those past U+FFFF count as that one, a sign."""
    characters = [chr(code) for code in range(2**16)]
    kinds = np.array([_kind(character) for character in characters], np.uint8)
    values = np.array([ord(character.lower()[0]) for character in characters], np.uint64)
    for _ in range(3):
        values = (values ^ (values >> np.uint64(29))) * _MIXER
    return kinds, np.where(kinds & _LETTER, values >> np.uint64(32), 0).astype(np.uint32)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LM":
        return _LETTER | _CAPITAL * (category == "Lu") | _ALONE * is_unspaced(character)
    if category == "Nd" or character in "@/_":
        return _CODE
    if character in "。，、；：！？":  # They stand for a space too.
        return _BREAK | _SPACE | _COLON * (character == "：")
    if character in "\n\r":
        return _SPACE | _BREAK | _LINE
    return _SPACE * character.isspace() | _BREAK * (character in _BREAKS) | _COLON * (character == ":")
