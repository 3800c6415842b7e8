"""The systems of the paper, and the options that each experiment trains them with."""

import math
from typing import Any

from benchmarks.paper.runs import Corpus, Run
from models.algorithms import nvtc_paper, vade, vae_gmm
from models.algorithms.variational import MOST_STEPS
from models.options import TrainingOptions

SYSTEMS: dict[str, dict[str, Any]] = {
    "paper": {"algorithm": "nvtc", "params": {"preset": "paper"}},
    "vae_gmm": {"algorithm": "vae_gmm"},
    "vade": {"algorithm": "vade"},
    "lck_nfc": {"algorithm": "lck_nfc"},
    "gsdpmm": {"algorithm": "gsdpmm", "k": "auto"},
    "lda": {"algorithm": "lda"},
    "default": {"algorithm": "nvtc"},
    "default_words": {"algorithm": "nvtc", "encoder": "none"},
}
TITLES = {
    "paper": "NVTC, paper preset",
    "vae_gmm": "VAE+GMM (NVDM)",
    "vade": "VaDE",
    "lck_nfc": "LCK-NFC",
    "gsdpmm": "GSDPMM",
    "lda": "LDA",
    "default": "NVTC, default",
    "default_words": "NVTC, default on words alone",
}
DOCUMENT_MODELS = "paper", "vae_gmm", "vade", "lda"
VOCABULARY = 2000
_HELD_OUT = 1000
_DROPOUT = 0.15
# The baselines' batches are eight times as large, so they get twice the epochs.
_EPOCHS = {"paper": (22, nvtc_paper.BUDGET), "vae_gmm": (44, vae_gmm.BUDGET), "vade": (44, vade.BUDGET)}
_SWEEPS = 300


def clustering(system: str, corpus: Corpus, seed: int, k: int | None = None) -> Run:
    """At the system's defaults, with as many clusters as there are classes unless `k` is given."""
    return Run(corpus, TrainingOptions(**{"k": k or corpus.classes, "seed": seed} | SYSTEMS[system]))


def document_model(system: str, corpus: Corpus, seed: int, dimensions: int, length: int = 1) -> Run:
    """Trained for perplexity, for `length` times the usual schedule. One seed holds out the same documents for all."""
    params = SYSTEMS[system].get("params", {}) | {"vocabulary": VOCABULARY, "held_out": _HELD_OUT}
    if system == "lda":
        k, params = min(dimensions, corpus.documents), params | {"sweeps": length * _SWEEPS}
    else:
        epochs, budget = _EPOCHS[system]
        steps = length * min(epochs * math.ceil(corpus.documents / budget.largest_batch), MOST_STEPS // 2)
        k, params = corpus.classes, params | {"dimensions": dimensions, "dropout": _DROPOUT, "steps": steps}
    return Run(corpus, TrainingOptions(**SYSTEMS[system] | {"k": k, "seed": seed, "params": params}))
