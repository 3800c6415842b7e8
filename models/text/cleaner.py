"""Takes out of a text what should not decide its cluster. The stored text is never changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from models.arrays import Integers
from models.text.markup import without_html
from models.text.passages import cut_out
from models.text.stream import Stream
from models.text.templates import find_templates
from models.text.words import split_words, without_addresses, without_routing

_SAMPLED_TEXTS = 4000
_SAMPLED_CHARACTERS = 1_200_000
# Templates stand at a text's ends.
_END_CHARACTERS = 1200
# Small enough for the processor's cache.
_BATCH_CHARACTERS = 300_000


@dataclass(frozen=True)
class Cleaner:
    """By default it changes nothing, as in a fit that was saved without one."""

    strips_markup: bool = False
    template_keys: Integers = field(default_factory=lambda: np.empty(0, np.uint64))
    """The sorted hashes of the phrases that make up the corpus's signatures, disclaimers and form labels."""

    @classmethod
    def learn(cls, texts: Sequence[str], stop_words: Sequence[str]) -> Self:
        return cls(True, find_templates(list(dict.fromkeys(_sample(texts))), stop_words))

    def clean(self, texts: Sequence[str]) -> list[str]:
        """A text's result does not depend on the other texts."""
        plain = without_html(texts) if self.strips_markup else list(texts)
        if not len(self.template_keys):
            return plain
        # The routing lines go first, because an e-mail is known by labels that a form may have too.
        parts = batches(without_routing(plain), _BATCH_CHARACTERS)
        return [text for part in parts for text in cut_out(Stream(part), self.template_keys)]

    def for_encoder(self, texts: Sequence[str]) -> list[str]:
        """Also without what `split_words` passes over."""
        return without_addresses(without_routing(self.clean(texts))) if self.strips_markup else list(texts)


def distinct_words(texts: Sequence[str]) -> set[str]:
    return set(split_words(without_html(texts)).words)


def batches(texts: Sequence[str], characters: int) -> Iterator[Sequence[str]]:
    batch_of = np.cumsum([len(text) for text in texts], dtype=np.int64) // characters
    starts = np.flatnonzero(np.diff(batch_of, prepend=-1)).tolist()
    return (texts[start:stop] for start, stop in zip(starts, [*starts[1:], len(texts)], strict=False))


def _sample(texts: Sequence[str]) -> Iterator[str]:
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), _SAMPLED_TEXTS), replace=False)
    characters = 0
    for part in batches([texts[row] for row in rows], _BATCH_CHARACTERS):
        for text in without_routing(without_html(part)):
            ends = text if len(text) <= 2 * _END_CHARACTERS else f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
            yield ends
            characters += len(ends)
        if characters > _SAMPLED_CHARACTERS:
            return
