"""Which runs each table and figure is made of."""

from collections.abc import Callable
from typing import TypeAlias

from benchmarks.paper.runs import Corpus, Run
from benchmarks.paper.systems import DOCUMENT_MODELS, SYSTEMS, clustering, document_model

Cells: TypeAlias = dict[tuple[str, int], list[Run]]
"""For a system and the number that the experiment varies, its trials."""


def table_2(corpus: Corpus, seeds: range) -> Cells:
    return {(system, corpus.classes): [clustering(system, corpus, seed) for seed in seeds] for system in SYSTEMS}


def table_3(corpus: Corpus, seeds: range) -> Cells:
    return {
        (system, dimensions): [document_model(system, corpus, seed, dimensions) for seed in seeds]
        for dimensions in (50, 200)
        for system in DOCUMENT_MODELS
    }


def convergence(corpus: Corpus, seeds: range) -> Cells:
    """Table III's first trial at 50 dimensions, and the same trained twice as long."""
    return {
        (system, length): [document_model(system, corpus, seeds[0], 50, length)]
        for length in (1, 2)
        for system in DOCUMENT_MODELS
    }


def table_4(corpus: Corpus, seeds: range) -> Cells:
    return {(system, corpus.classes): [clustering(system, corpus, seeds[0])] for system in ("paper", "default")}


def figure_4(corpus: Corpus, seeds: range) -> Cells:
    systems = "vae_gmm", "paper", "default"
    return {(system, corpus.classes): [clustering(system, corpus, seeds[0])] for system in systems}


def figure_5(corpus: Corpus, seeds: range) -> Cells:
    ks = sorted({min(max(2, halves * corpus.classes // 2), corpus.documents) for halves in (1, 2, 3, 4)})
    return {("paper", k): [clustering("paper", corpus, seed, k) for seed in seeds] for k in ks}


def figure_6(corpus: Corpus, seeds: range) -> Cells:
    return figure_5(corpus, seeds[:1])


EXPERIMENTS: dict[str, Callable[[Corpus, range], Cells]] = {
    "table2": table_2,
    "table3": table_3,
    "convergence": convergence,
    "table4": table_4,
    "figure4": figure_4,
    "figure5": figure_5,
    "figure6": figure_6,
}
USUAL_PLAN = {"20ng": list(EXPERIMENTS), "rcv1": ["table2", "table3"], "yahoo": ["table2", "figure5"]}
