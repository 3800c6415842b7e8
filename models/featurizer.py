"""Turns texts into features, in the way that was settled on the training corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from models.arrays import Floats, unit_rows
from models.encoders.choice import REVISIONS, choose_encoder
from models.encoders.encoder import load_encoder
from models.errors import ModelError
from models.features import Features
from models.options import TrainingOptions
from models.text.analyzer import Analyzer
from models.text.cleaner import Cleaner
from models.text.vocabulary import TermCounts, Vocabulary

_NUMBERS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Featurizer:
    vocabulary: Vocabulary
    encoder: str
    """A model's name, "none" or "provided"."""
    encoder_revision: str | None
    centre: Floats
    """The training corpus's mean vector; empty with no encoder."""
    sequence_length: int = 0

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        provided: Floats | None,
        options: TrainingOptions,
        progress: Callable[[float], None],
        warn: Callable[[str], None],
        unsampled: int = 0,
    ) -> tuple[Self, Features]:
        """`unsampled` more documents are to be transformed."""
        vocabulary, terms = Vocabulary.fit(texts, Analyzer.for_corpus(texts, options.language, options.stop_words))
        if not len(vocabulary) and options.encoder != "provided":
            raise ModelError(
                "no_usable_text",
                "No document has a word to cluster on: all are empty, or only stop words, digits or symbols. "
                "Check which column was read as the text.",
            )
        analyzer = vocabulary.analyzer
        encoder, revision, params = options.encoder, None, options.typed_params
        if encoder == "auto" and not params.reads_vectors:
            encoder = "none"
        elif encoder == "auto":
            documents = len(texts) + unsampled
            encoder = choose_encoder(
                texts, documents, analyzer.languages, analyzer.cleaner, options.gpu_encoder_allowed
            )
        if encoder not in ("none", "provided"):
            try:
                revision = load_encoder(encoder, REVISIONS.get(encoder)).revision
            except ModelError:
                if options.encoder != "auto":
                    raise
                warn(f"The encoder {encoder} could not be fetched, so the model was trained on words alone.")
                encoder = "none"
        vectors = _vectors(encoder, revision, analyzer.cleaner, texts, provided, progress)
        centre = np.empty(0, np.float32) if vectors is None else vectors.mean(axis=0)
        featurizer = cls(vocabulary, encoder, revision, centre, params.sequence_length)
        return featurizer, featurizer._features(texts, terms, vectors)

    def transform(self, texts: Sequence[str], provided: Floats | None = None) -> Features:
        if self.encoder == "provided" and (provided is None or provided.shape != (len(texts), len(self.centre))):
            raise ModelError(
                "vectors_missing",
                f"This model was trained on your own vectors. Send one embedding of {len(self.centre)} numbers "
                "with each text.",
            )
        cleaner = self.vocabulary.analyzer.cleaner
        vectors = _vectors(self.encoder, self.encoder_revision, cleaner, texts, provided, lambda _: None)
        return self._features(texts, self.vocabulary.count(texts), vectors)

    def _features(self, texts: Sequence[str], terms: TermCounts, vectors: Floats | None) -> Features:
        centred = None if vectors is None else unit_rows(vectors - self.centre)
        sequences = self.vocabulary.sequences(texts, self.sequence_length)
        is_blank = np.array([not text or text.isspace() for text in texts], bool)
        weights = self.vocabulary.weights(terms.counts)
        return Features(terms.counts, weights, terms.content_words, centred, sequences, is_blank)


def _vectors(
    encoder: str,
    revision: str | None,
    cleaner: Cleaner,
    texts: Sequence[str],
    provided: Floats | None,
    progress: Callable[[float], None],
) -> Floats | None:
    if encoder == "none":
        return None
    raw = (
        provided
        if encoder == "provided"
        else load_encoder(encoder, revision).encode(cleaner.for_encoder(texts), progress)
    )
    assert raw is not None
    # In double precision, where the squares of a user's large numbers cannot overflow.
    blocks = np.array_split(raw, 1 + raw.size // _NUMBERS_AT_ONCE)
    return np.concatenate([unit_rows(block.astype(np.float64)).astype(np.float32) for block in blocks])
