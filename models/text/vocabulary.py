"""The terms that a model knows, and a text's counts and weights over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from models.arrays import Floats, Integers, Mask, Sparse
from models.text.analyzer import Analyzer, WordCounts

_MOST_TERMS = 100_000
_SMALL_CORPUS = 100
# The usual cut is at half, but one subject can be more than half of a support desk's tickets.
_TEMPLATE_SHARE = 0.9


@dataclass(frozen=True)
class TermCounts:
    counts: Sparse  # (texts, terms)
    content_words: Integers  # how many each text has, known or not


@dataclass(frozen=True)
class Vocabulary:
    """Terms are ordered by the number of documents that hold them, the commonest first."""

    analyzer: Analyzer
    stems: list[str]
    words: list[str]
    """Each stem's most frequent spelling, for display."""
    idf: Floats

    @classmethod
    def fit(cls, texts: Sequence[str], analyzer: Analyzer | None = None) -> tuple[Self, TermCounts]:
        """The vocabulary of a corpus, and its counts."""
        analyzer = analyzer or Analyzer.for_corpus(texts)
        column_of: dict[str, int] = {}
        blocks, spellings = [], []
        for part in analyzer.count(texts):
            columns = np.array([column_of.setdefault(stem, len(column_of)) for stem in part.stems], np.int32)
            blocks.append((part.documents, _merge_columns(part, columns, len(column_of))))
            uses = np.bincount(part.counts.indices)[part.content]
            spellings.append(
                pl.DataFrame({"column": columns, "word": pl.Series(part.words, dtype=pl.String), "uses": uses})
            )
        counts = _stack(blocks, len(column_of))
        frequency = np.bincount(counts.indices, minlength=len(column_of))
        with_words = int(np.count_nonzero(np.diff(counts.indptr)))
        is_template, is_term = _sort_out(counts, frequency, with_words)
        terms = (
            pl.DataFrame({"stem": pl.Series(list(column_of), dtype=pl.String), "frequency": frequency})
            .with_row_index("column")
            .filter(pl.Series(is_term))
            .sort("frequency", "stem", descending=[True, False])
            .head(_MOST_TERMS)
        )
        analyzer = replace(analyzer, ignored_stems=sorted([*analyzer.ignored_stems, *compress(column_of, is_template)]))
        kept = terms["column"].to_numpy()
        idf = (1 + np.log((1 + with_words) / (1 + frequency[kept]))).astype(np.float32)
        vocabulary = cls(analyzer, terms["stem"].to_list(), _commonest_spellings(spellings, kept), idf)
        return vocabulary, TermCounts(_sorted(counts[:, kept]), counts @ (~is_template).astype(np.float32))

    def __len__(self) -> int:
        return len(self.stems)

    def count(self, texts: Sequence[str]) -> TermCounts:
        blocks = []
        unknown = len(self)
        for part in self.analyzer.count(texts):
            columns = np.array([self.column_of.get(stem, unknown) for stem in part.stems], np.int32)
            blocks.append((part.documents, _merge_columns(part, columns, unknown + 1)))
        counts = _stack(blocks, unknown + 1)
        return TermCounts(_sorted(counts[:, :unknown]), counts.sum(axis=1))

    def sequences(self, texts: Sequence[str], length: int) -> Integers:
        """(texts, length): each text's first terms in their order, then -1."""
        sequences = np.full((len(texts), length), -1, np.int32)
        for part in self.analyzer.count(texts) if length else ():
            term_of = np.full(part.counts.shape[1], -1)
            term_of[part.content] = [self.column_of.get(stem, -1) for stem in part.stems]
            terms = term_of[part.counts.indices]
            rows = np.repeat(part.documents, np.diff(part.counts.indptr))[terms >= 0]
            places = np.arange(len(rows)) - np.searchsorted(rows, rows)
            sequences[rows[places < length], places[places < length]] = terms[terms >= 0][places < length]
        return sequences

    def weights(self, counts: Sparse) -> Sparse:
        """(1 + ln tf) · idf, each row at unit length."""
        values = (1 + np.log(counts.data)) * self.idf[counts.indices]
        weights = sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
        lengths = np.sqrt(weights.power(2) @ np.ones(len(self), np.float32))
        weights.data /= np.repeat(lengths, np.diff(counts.indptr))
        return weights

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems)}


def _sort_out(counts: Sparse, frequency: Integers, documents: int) -> tuple[Mask, Mask]:
    """Which stems are a template that nearly all documents share, and which are terms.

    A stem in one document links nothing, so only a small corpus keeps those. Either cut is taken back if it would leave
    most documents empty: then those words are what the corpus is about.
    """
    none = np.zeros(len(frequency), bool)
    shared, lone = frequency > _TEMPLATE_SHARE * documents, (frequency < 2) & (documents >= _SMALL_CORPUS)
    for is_template, is_too_rare in (shared, lone), (none, lone):
        is_term = ~is_template & ~is_too_rare
        if 2 * np.count_nonzero(counts @ is_term.astype(np.float32)) >= documents:
            return is_template, is_term
    return none, ~none


def _merge_columns(part: WordCounts, columns: Integers, width: int) -> Sparse:
    """Adds each content word's counts into its column of the result."""
    entries = (np.ones(len(columns), np.float32), (part.content, columns))
    return part.counts @ sparse.csr_array(entries, shape=(part.counts.shape[1], width))


def _stack(blocks: list[tuple[Integers, Sparse]], width: int) -> Sparse:
    """Joins blocks of rows, each with its documents' numbers, in the documents' order."""
    for _, block in blocks:
        block.resize((block.shape[0], width))
    if len(blocks) == 1:
        return blocks[0][1]
    order = np.argsort(np.concatenate([documents for documents, _ in blocks]))
    return sparse.vstack([block for _, block in blocks], format="csr")[order]


def _sorted(counts: Sparse) -> Sparse:
    """One order of terms within a row gives one order of floating-point sums, whatever the batch."""
    counts.sort_indices()
    return counts


def _commonest_spellings(spellings: list[pl.DataFrame], columns: Integers) -> list[str]:
    wanted = pl.DataFrame({"column": columns.astype(np.int32)})
    totals = pl.concat(spellings).join(wanted, on="column").group_by("column", "word").agg(pl.col("uses").sum())
    commonest = totals.sort("uses", "word", descending=[True, False]).unique("column", keep="first")
    return wanted.join(commonest, on="column", maintain_order="left")["word"].to_list()
