"""Whether `encoder: "auto"` uses an encoder, and which."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from models.encoders.encoder import MOST_TOKENS, encodes_on_cuda, load_encoder
from models.errors import ModelError
from models.text.cleaner import Cleaner
from models.text.words import split_words

ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
GPU_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The same model before it was rounded to int8, which a GPU and a CPU can both run."""
REVISIONS = {
    ENGLISH_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    GPU_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_SHORT_TEXT_WORDS = 100
# About two minutes of encoding on two cores. A larger corpus has enough words to learn from.
_MOST_ENCODED_WORDS = 5_000_000
# An estimate of the same for a small GPU.
_MOST_ENCODED_WORDS_ON_CUDA = 50_000_000


def choose_encoder(
    texts: Sequence[str], documents: int, languages: list[str], cleaner: Cleaner, gpu_encoder_allowed: bool = False
) -> str:
    """Short texts share too few words to be clustered on words alone; long ones do better without an encoder.

    `texts` are a sample of the corpus's `documents`, all of which would have to be encoded.
    """
    sample = [text[: 32 * MOST_TOKENS] for text in cleaner.clean(texts[:: max(1, len(texts) // 500)])]
    lengths = np.diff(split_words(sample).offsets)
    if languages != ["en"] or np.median(lengths) > _SHORT_TEXT_WORDS:
        return "none"
    words = np.minimum(lengths, MOST_TOKENS).mean() * documents
    if gpu_encoder_allowed and words <= _MOST_ENCODED_WORDS_ON_CUDA and encodes_on_cuda():
        # A closed network may have only the int8 file.
        with suppress(ModelError):
            if load_encoder(GPU_ENCODER, REVISIONS[GPU_ENCODER]).uses_cuda:
                return GPU_ENCODER
    return ENGLISH_ENCODER if words <= _MOST_ENCODED_WORDS else "none"
