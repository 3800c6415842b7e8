"""Texts in, their words out, in any script."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from icu4py.breakers import WordBreaker
from scipy import sparse

from models.arrays import Integers, Sparse

# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff]+")
# The signs of c# and c++ belong to the word.
WORD = r"[a-z]#|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:\+\+)?"
_ADDRESSES = (r"[\w.+%-]+@[\w.-]+", r"https?://\S+|www\.\S+")
_MARKUP = (*_ADDRESSES, r"&#?\w{2,8};")
_MAIL_ROUTING = (
    r"(?m)^(?:from|to|b?cc|sender|(?:in-)?reply-to|date|sent|message-id|references|received|return-path|mime-version"
    r"|organi[sz]ation|lines|distribution|newsgroups|followup-to|originator|[\w.-]*-(?:host|i\.d\.|software)"
    r"|(?:x|content)-[\w-]+):.*|^(?:subject|keywords|summary):"
    # What introduces a quotation.
    r"|\b(?:writes|wrote): *\r?$|\bin article <"
)
# By default polars takes 100,000 rows at once, and holds all of their words as strings.
pl.Config.set_streaming_chunk_size(1000)


@dataclass(frozen=True)
class Tokens:
    """Document d is `words[c] for c in codes[offsets[d] : offsets[d + 1]]`."""

    words: list[str]
    codes: Integers
    offsets: Integers

    def counts(self) -> Sparse:
        """(documents, words), with an entry of 1 for each occurrence."""
        ones = np.ones(len(self.codes), np.float32)
        return sparse.csr_array((ones, self.codes, self.offsets), shape=(len(self.offsets) - 1, len(self.words)))


def split_words(texts: Sequence[str], pattern: str = WORD) -> Tokens:
    """The matches of `pattern` in lower case, without addresses, links and the routing lines of e-mails."""
    frame = pl.LazyFrame({"text": [_spaced(text) for text in texts]}, schema={"text": pl.String})
    text = pl.col("text")
    is_mail = text.str.contains(r"(?m)^from:") & text.str.contains(r"(?m)^subject:")
    prose = pl.when(is_mail).then(text.str.replace_all(_MAIL_ROUTING, " ")).otherwise(text)
    for markup in _MARKUP:
        prose = prose.str.replace_all(markup, " ")
    words = pl.Categories.random()
    coded = prose.str.extract_all(pattern).cast(pl.List(pl.Categorical(words)))
    engine = "streaming" if len(texts) > 1000 else "in-memory"
    lists = frame.select(text.str.to_lowercase()).select(coded).collect(engine=engine).to_series()  # type: ignore[call-overload]
    offsets = np.concatenate([[0], lists.list.len().cum_sum().to_numpy()]).astype(np.int32)
    codes = lists.explode(empty_as_null=False).to_physical().to_numpy().astype(np.int32)
    return Tokens(words.to_series().to_list(), codes, offsets)


def without_routing(texts: Sequence[str]) -> list[str]:
    """What `split_words` leaves out of an e-mail, taken out of the text itself."""
    return _blanked(texts, [_MAIL_ROUTING], lambda text: "rom:" in text and "ubject:" in text and _is_mail(text))


def without_addresses(texts: Sequence[str]) -> list[str]:
    return _blanked(texts, _ADDRESSES, lambda text: "@" in text or "://" in text or "www." in text)


def _is_mail(text: str) -> bool:
    return all(line in f"\n{text.lower()}" for line in ("\nfrom:", "\nsubject:"))


def _blanked(texts: Sequence[str], patterns: Sequence[str], is_affected: Callable[[str], bool]) -> list[str]:
    result = list(texts)
    if rows := [row for row, text in enumerate(texts) if is_affected(text)]:
        affected = pl.Series([texts[row] for row in rows])
        for pattern in patterns:
            affected = affected.str.replace_all(f"(?i){pattern}", " ")
        for row, text in zip(rows, affected.to_list(), strict=True):
            result[row] = text
    return result


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


def _spaced(text: str) -> str:
    if text.isascii():
        return text
    # Words are found first, because NFKC takes the Thai vowel am apart and ICU's dictionary has it whole.
    text = _UNSPACED.sub(lambda run: f" {' '.join(WordBreaker(run[0], 'und'))} ", unicodedata.normalize("NFC", text))
    return "ำ".join(unicodedata.normalize("NFKC", part) for part in text.split("ำ")).replace("İ", "i")
