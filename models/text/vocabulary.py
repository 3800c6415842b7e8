"""The terms that a model knows, and a text's counts and weights over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from models.arrays import Floats, Integers, Mask, Sparse
from models.text.analyzer import Analyzer, WordCounts

_MOST_TERMS = 100_000
_SMALL_CORPUS = 100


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
        with_words = np.count_nonzero(np.diff(counts.indptr))
        terms = (
            pl.DataFrame({"stem": pl.Series(list(column_of), dtype=pl.String), "frequency": frequency})
            .with_row_index("column")
            .filter(pl.Series(_worth_keeping(frequency, int(with_words))))
            .sort("frequency", "stem", descending=[True, False])
            .head(_MOST_TERMS)
        )
        kept = terms["column"].to_numpy()
        idf = (1 + np.log((1 + with_words) / (1 + frequency[kept]))).astype(np.float32)
        vocabulary = cls(analyzer, terms["stem"].to_list(), _commonest_spellings(spellings, kept), idf)
        return vocabulary, TermCounts(_sorted(counts[:, kept]), counts.sum(axis=1))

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


def _worth_keeping(frequency: Integers, documents: int) -> Mask:
    """A word in one document links nothing, and a word in most of them separates nothing.

    A small corpus needs its rare words, and half of it may well be one subject.
    """
    fewest = 1 if documents < _SMALL_CORPUS else 2
    most = max(0.5 * documents, 0.8 * min(documents, _SMALL_CORPUS / 2))
    worth = (frequency >= fewest) & (frequency <= most)
    return worth if worth.any() else frequency > 0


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
