"""Texts in, counts of their stemmed content words out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from models.arrays import Integers, Sparse
from models.text.cleaner import Cleaner, batches
from models.text.languages import UNDETERMINED, detect_languages, stem, stop_words
from models.text.words import is_unspaced, split_words

_LONGEST_WORD = 40
_BATCH_CHARACTERS = 50_000_000


@dataclass(frozen=True)
class WordCounts:
    """Some documents of one language."""

    documents: Integers
    counts: Sparse  # (documents, words), with an entry of 1 for each occurrence, in the text's order
    content: Integers  # the columns of `counts` that are content words
    words: list[str]  # one for each of `content`
    stems: list[str]

    def without(self, stems: frozenset[str]) -> Self:
        kept = [root not in stems for root in self.stems]
        words, roots = list(compress(self.words, kept)), list(compress(self.stems, kept))
        return replace(self, content=self.content[kept], words=words, stems=roots)


@dataclass(frozen=True)
class Analyzer:
    stop_words: dict[str, list[str]]
    """By language, the commonest language first. Kept here so that a saved model never depends on a library's list."""
    ignored_stems: list[str]
    """The user's own stop words, in all of their forms, and the words of a template that all documents share."""
    cleaner: Cleaner = field(default_factory=Cleaner)

    @classmethod
    def for_corpus(cls, texts: Sequence[str], language: str = "auto", own_stop_words: Sequence[str] = ()) -> Self:
        languages = _languages(texts, language, Cleaner(strips_markup=True))
        cleaner = Cleaner.learn(texts, [word for code in languages for word in stop_words(code)])
        if len(cleaner.template_keys):
            # A disclaimer may be in another language than the messages.
            languages = _languages(texts, language, cleaner)
        own = split_words(own_stop_words).words
        ignored = {root for code in languages for root in stem(own, code)}
        return cls({code: sorted(stop_words(code)) for code in languages}, sorted(ignored), cleaner)

    @property
    def languages(self) -> list[str]:
        return list(self.stop_words)

    def count(self, texts: Sequence[str]) -> Iterator[WordCounts]:
        stop = 0
        for batch in batches(texts, _BATCH_CHARACTERS):
            start, stop = stop, stop + len(batch)
            tokens = split_words(self.cleaner.clean(batch))
            counts = tokens.counts()
            language_of = self._language_of(tokens.words, counts)
            for index in np.unique(language_of):
                language = self.languages[index]
                rows = np.flatnonzero(language_of == index)
                own_counts = counts if len(rows) == len(language_of) else counts[rows]
                present = np.flatnonzero(np.bincount(own_counts.indices)).tolist()
                stops = self.stop_sets[language]
                content = [c for c in present if (word := tokens.words[c]) not in stops and _has_content(word)]
                words = [tokens.words[c] for c in content]
                part = WordCounts(start + rows, own_counts, np.array(content, np.int32), words, stem(words, language))
                yield part.without(frozenset(self.ignored_stems)) if self.ignored_stems else part

    def _language_of(self, words: list[str], counts: Sparse) -> Integers:
        """Each document's language is the one whose stop words it uses most, so "war" stays an English word."""
        if len(self.stop_words) == 1:
            return np.zeros(counts.shape[0], np.int32)
        is_stop = np.array([[word in stops for word in words] for stops in self.stop_sets.values()], np.float32)
        language_of: Integers = (counts @ is_stop.T).argmax(axis=1)
        return language_of

    @cached_property
    def stop_sets(self) -> dict[str, frozenset[str]]:
        return {language: frozenset(words) for language, words in self.stop_words.items()}


def _languages(texts: Sequence[str], language: str, cleaner: Cleaner) -> list[str]:
    languages = detect_languages(texts, cleaner.clean) if language == "auto" else language.split(",")
    return languages or [UNDETERMINED]


def _has_content(word: str) -> bool:
    if len(word) == 1:
        # One Han character is a word; one kana or letter is not.
        return word >= "\u3400" and is_unspaced(word)
    return len(word) <= _LONGEST_WORD and not word.rstrip("#+").isdigit()
