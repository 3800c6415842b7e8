"""A short name for each cluster, from its topic words and the phrases that they stand in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from models.arrays import Integers
from models.describe.topics import Topic
from models.text.cleaner import Cleaner
from models.text.english import PARTICLES
from models.text.languages import stem
from models.text.vocabulary import Vocabulary
from models.text.words import WORD, is_unspaced, split_words

MOST_WORDS = 4
_ENOUGH_WORDS = 3
# A further term joins the name only if it tells at least this much, as a share of what the first one tells.
_SMALLEST_WEIGHT = 0.15
# A neighbour joins a term if it stands beside it in this share of the documents that hold the term.
_PHRASE_SHARE = 0.5
_SAMPLE_CHARACTERS = 30_000
_OPENING_CHARACTERS = 1000
_CLEANED_AT_ONCE = 50
# Punctuation counts as a token, so that no phrase runs across it. A hyphen does not.
_WORD_OR_BREAK = WORD + r"|[^\w\s-]|\n\s*\n"


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: frozenset[int]
    length: int


class Wording:
    """How a cluster's own documents spell its topic's terms, and which words they put together."""

    def __init__(self, members: Sequence[str], topic: Topic, vocabulary: Vocabulary) -> None:
        """`members` are in random order."""
        self.topic = topic
        self._vocabulary = vocabulary
        tokens = split_words(list(_sample(members, vocabulary.analyzer.cleaner)), _WORD_OR_BREAK)
        self._words = tokens.words
        self._codes = tokens.codes
        self._documents = np.repeat(np.arange(len(tokens.offsets) - 1), np.diff(tokens.offsets))
        self._term_of = _topic_terms(tokens.words, topic, vocabulary)
        self._terms = self._term_of[tokens.codes]

    def spelling(self, term: int) -> str:
        """A stem can stand for "universe" in one cluster and "university" in another."""
        found = self._commonest(self._codes[self._terms == term])
        return self._vocabulary.words[term] if found is None else self._words[found]

    def phrase(self, term: int) -> Phrase:
        """The term with the neighbours that it mostly comes with."""
        starts: Integers = np.flatnonzero(self._terms == term)
        length = 1
        needed = max(2.0, _PHRASE_SHARE * self._document_count(starts))
        while length < _ENOUGH_WORDS:
            longer = max(self._extended(starts, length, -1), self._extended(starts, length, length), key=len)
            if self._document_count(longer) < needed:
                break
            starts, length = longer, length + 1
        if length == 1:
            return Phrase(self.spelling(term), frozenset([term]), 1)
        spellings = Counter(tuple(self._codes[start : start + length].tolist()) for start in starts)
        codes = spellings.most_common(1)[0][0]
        words = [self._words[code] for code in codes]
        text = ("" if all(map(is_unspaced, words)) else " ").join(words)
        return Phrase(text, frozenset(self._term_of[list(codes)].tolist()) - {-1}, length)

    def _extended(self, starts: Integers, length: int, offset: int) -> Integers:
        """Where the phrase starts once its commonest neighbour at `offset` is added."""
        starts = starts[(starts + offset >= 0) & (starts + offset < len(self._codes))]
        starts = starts[self._documents[starts + offset] == self._documents[starts]]
        terms, codes = self._terms[starts + offset], self._codes[starts + offset]
        is_particle = np.array([offset > 0 and self._words[code] in PARTICLES for code in codes], bool)
        is_new = (terms >= 0) & (terms != self._terms[starts]) & (terms != self._terms[starts + length - 1])
        neighbours = np.where(is_new, terms, -1 - codes)
        starts = starts[neighbours == self._commonest(neighbours[is_new | is_particle])]
        return np.array(starts + min(offset, 0))

    def _document_count(self, starts: Integers) -> int:
        return len(np.unique(self._documents[starts]))

    @staticmethod
    def _commonest(values: Integers) -> int | None:
        return Counter(values.tolist()).most_common(1)[0][0] if len(values) else None


def name_clusters(wordings: Sequence[Wording]) -> list[str]:
    """No two names have the same terms. Earlier clusters have first choice."""
    taken: set[frozenset[int]] = set()
    names: list[str] = []
    for number, wording in enumerate(wordings):
        for phrases in _candidates(wording):
            terms = frozenset().union(*(phrase.terms for phrase in phrases))
            name = ", ".join(phrase.text for phrase in phrases)
            if terms not in taken and name not in names:
                taken.add(terms)
                break
        else:
            name = f"cluster {number}"
        names.append(name)
    return names


def _candidates(wording: Wording) -> Iterator[list[Phrase]]:
    """The best name first, then ones that end in a lesser term."""
    topic = wording.topic
    chosen: list[Phrase] = []
    for term, weight in zip(topic.terms.tolist(), topic.weights, strict=True):
        if _length(chosen) >= _ENOUGH_WORDS or weight < _SMALLEST_WEIGHT * topic.weights[0]:
            break
        chosen = _with_term(chosen, term, wording)
    if chosen:
        yield chosen
    stump = chosen if _length(chosen) < MOST_WORDS else chosen[:-1]
    for term in topic.terms.tolist():
        yield _with_term(stump, term, wording)


def _with_term(phrases: list[Phrase], term: int, wording: Wording) -> list[Phrase]:
    used = frozenset().union(*(phrase.terms for phrase in phrases))
    if term in used:
        return phrases
    phrase = wording.phrase(term)
    kept = [earlier for earlier in phrases if not earlier.terms <= phrase.terms]
    if _length(kept) + phrase.length <= MOST_WORDS and not any(earlier.terms & phrase.terms for earlier in kept):
        return [*kept, phrase]
    return [*phrases, Phrase(wording.spelling(term), frozenset([term]), 1)]


def _length(phrases: list[Phrase]) -> int:
    return sum(phrase.length for phrase in phrases)


def _sample(members: Sequence[str], cleaner: Cleaner) -> Iterator[str]:
    characters = 0
    batches = (members[start : start + _CLEANED_AT_ONCE] for start in range(0, len(members), _CLEANED_AT_ONCE))
    for text in chain.from_iterable(map(cleaner.clean, batches)):
        yield text[:_OPENING_CHARACTERS]
        characters += min(len(text), _OPENING_CHARACTERS)
        if characters >= _SAMPLE_CHARACTERS:
            return


def _topic_terms(words: list[str], topic: Topic, vocabulary: Vocabulary) -> Integers:
    """Each word's term where that is one of the topic's, and otherwise -1."""
    term_of = {vocabulary.stems[term]: term for term in topic.terms.tolist()}
    terms = np.full(len(words), -1)
    for language, stops in vocabulary.analyzer.stop_sets.items():
        stems = zip(words, stem(words, language), strict=True)
        terms = np.where(terms < 0, [-1 if word in stops else term_of.get(root, -1) for word, root in stems], terms)
    return terms.astype(np.int64)
