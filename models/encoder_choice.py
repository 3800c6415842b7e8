"""Whether `encoder: "auto"` uses an encoder, and which."""

from collections.abc import Sequence

import numpy as np

from models.encoder import MOST_TOKENS
from models.text.cleaner import Cleaner
from models.text.words import split_words

ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
REVISIONS = {ENGLISH_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_SHORT_TEXT_WORDS = 100
# About two minutes of encoding on two cores. A larger corpus has enough words to learn from.
_MOST_ENCODED_WORDS = 5_000_000


def choose_encoder(texts: Sequence[str], documents: int, languages: list[str], cleaner: Cleaner) -> str:
    """Short texts share too few words to be clustered on words alone; long ones do better without an encoder.

    `texts` are a sample of the corpus's `documents`, all of which would have to be encoded.
    """
    sample = [text[: 32 * MOST_TOKENS] for text in cleaner.clean(texts[:: max(1, len(texts) // 500)])]
    lengths = np.diff(split_words(sample).offsets)
    affordable = np.minimum(lengths, MOST_TOKENS).mean() * documents <= _MOST_ENCODED_WORDS
    if languages == ["en"] and np.median(lengths) <= _SHORT_TEXT_WORDS and affordable:
        return ENGLISH_ENCODER
    return "none"
