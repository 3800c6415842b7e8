"""Perplexity on documents that training has not seen. With one seed, all algorithms hold out the same ones."""

import math

import numpy as np
from pydantic import Field

from models.algorithms.interface import Params
from models.arrays import Floats, Integers, Sparse

# A smaller corpus needs all of its documents, and has too few to measure on.
_FEWEST_DOCUMENTS = 100
_LARGEST_SHARE = 0.1


class HeldOutParams(Params):
    held_out: int = Field(
        500, ge=0, le=100_000, description="Documents kept from training to measure perplexity on; at most a tenth."
    )


def hold_out(documents: int, params: HeldOutParams, seed: int) -> tuple[Integers, Integers]:
    """The rows to train on and the rows to measure on, both shuffled."""
    order = np.random.default_rng(seed).permutation(documents)
    count = min(params.held_out, int(_LARGEST_SHARE * documents)) if documents >= _FEWEST_DOCUMENTS else 0
    return order[count:], order[:count]


def perplexity_metrics(bounds: Floats, counts: Sparse) -> dict[str, float]:
    """exp(−Σ bound / Σ words), from lower bounds on ln p(x) for the held-out `counts`, (documents, modelled terms)."""
    lengths = counts.sum(axis=1)
    has_words = lengths > 0
    if not has_words.any():
        return {}
    return {
        "perplexity": math.exp(min(-float(bounds[has_words].sum(dtype=np.float64) / lengths.sum()), 700)),
        "perplexity_vocabulary": counts.shape[1],
        "perplexity_documents": int(has_words.sum()),
    }
