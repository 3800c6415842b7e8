"""Reads the user's categories as the corpus was read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from models.arrays import Floats, unit_rows
from models.features import Features
from models.featurizer import Featurizer
from models.guidance import Cues
from models.options import Category

# An example about something else still has a known word or two, which would speak for all of it.
_FEWEST_KNOWN = 0.4


def read_cues(categories: Sequence[Category], documents: Sequence[Features], featurizer: Featurizer) -> list[Cues]:
    """`documents` holds, for each category, the features of the corpus's documents that it names."""
    return [_read(category, named, featurizer) for category, named in zip(categories, documents, strict=True)]


def _read(category: Category, documents: Features, featurizer: Featurizer) -> Cues:
    words = category.words or ([] if category.examples or len(documents) else [category.name])
    texts = [", ".join(words), *category.examples]
    words_only = replace(featurizer, encoder="none")
    # The user's own vectors come with documents alone.
    read = (words_only if featurizer.encoder == "provided" else featurizer).transform(texts)
    keywords = words_only.transform(["", *words])[1:]
    is_known = keywords.counts.sum(axis=1) >= keywords.content_words
    is_readable = read.counts.sum(axis=1) >= _FEWEST_KNOWN * read.content_words
    weights = read.weights * is_readable[:, None]
    example_vectors: Floats | None = None
    if documents.vectors is not None:
        own = np.zeros((len(texts), documents.vectors.shape[1]), np.float32) if read.vectors is None else read.vectors
        example_vectors = np.vstack([own[1:], documents.vectors])
    return Cues(
        keywords=keywords.counts[is_known & keywords.has_terms],
        examples=sparse.vstack([weights.tocsr()[1:], documents.weights], format="csr"),
        keyword_vector=_across(read.vectors[:1], featurizer.centre) if words and read.vectors is not None else None,
        example_vectors=example_vectors,
    )


def _across(vectors: Floats, centre: Floats) -> Floats:
    """A few words lack what all documents have in common, so centring leaves them pointing away from the corpus."""
    direction = unit_rows(centre[None])
    return unit_rows(vectors - vectors @ direction.T @ direction)
