"""The tables, in Markdown, from whichever of their runs have finished."""

from collections.abc import Iterator
from statistics import mean, stdev
from typing import Any, TypeAlias

from benchmarks.paper.experiments import Cells
from benchmarks.paper.published import published_perplexity, published_scores
from benchmarks.paper.runs import Results
from benchmarks.paper.systems import TITLES

Records: TypeAlias = dict[tuple[str, int], list[dict[str, Any]]]
Rows: TypeAlias = Iterator[dict[str, str]]
_SHOWN_DIMENSIONS = 6


def table(experiment: str, corpus: str, cells: Cells, results: Results) -> str:
    records = {key: finished for key, runs in cells.items() if (finished := results.records(runs))}
    rows = list(_ROWS[experiment](corpus, records)) if experiment in _ROWS else []
    if not rows:
        return ""
    lines = [f"| {' | '.join(line)} |" for line in (rows[0], *(row.values() for row in rows))]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _clustering(corpus: str, records: Records) -> Rows:
    for (system, _), trials in records.items():
        yield {
            "System": TITLES[system] + ("" if trials[0]["options"]["encoder"] == "none" else ", pretrained encoder"),
            **{name.upper(): _spread(trials, name) for name in ("acc", "nmi", "ami")},
            "Paper's ACC / NMI / AMI": published_scores(corpus, system),
            "NPMI": _mean(trials, "npmi", 3),
            "Diversity": _mean(trials, "topic_diversity", 2),
            "Clusters": _mean(trials, "clusters", 0),
            **_cost(trials),
        }


def _perplexity(corpus: str, records: Records) -> Rows:
    for (system, dimensions), trials in records.items():
        yield {
            "System": TITLES[system],
            "Dimensions": str(dimensions),
            "Perplexity": _spread(trials, "perplexity", 0),
            "Paper's": published_perplexity(corpus, system, dimensions),
            "By trial": ", ".join(_mean([trial], "perplexity", 0) for trial in trials),
            **_cost(trials),
        }


def _convergence(_: str, records: Records) -> Rows:
    for (system, length), trials in records.items():
        if length == 2 and (usual := records.get((system, 1))):
            yield {
                "System": TITLES[system],
                "Perplexity": _mean(usual, "perplexity", 0),
                "Trained twice as long": _mean(trials, "perplexity", 0),
            }


def _topics(_: str, records: Records) -> Rows:
    """The first dimensions, so that none is picked for reading well."""
    for (system, _k), [trial] in records.items():
        for dimension, words in enumerate(trial["dimensions"][:_SHOWN_DIMENSIONS]):
            yield {"System": TITLES[system], "Dimension": str(dimension), "Words": " ".join(words)}


def _nmi_by_k(_: str, records: Records) -> Rows:
    for (_system, k), trials in records.items():
        yield {"k": str(k), "NMI": _spread(trials, "nmi"), "Clusters": _mean(trials, "clusters", 0), **_cost(trials)}


def _cost(trials: list[dict[str, Any]]) -> dict[str, str]:
    return {"CPU s": f"{mean(trial['cpu_seconds'] for trial in trials):.0f}", "Trials": str(len(trials))}


def _values(trials: list[dict[str, Any]], score: str) -> list[float]:
    return [trial["scores"][score] for trial in trials if score in trial["scores"]]


def _mean(trials: list[dict[str, Any]], score: str, digits: int) -> str:
    return f"{mean(values):.{digits}f}" if (values := _values(trials, score)) else ""


def _spread(trials: list[dict[str, Any]], score: str, digits: int = 3) -> str:
    """The mean ± the standard deviation between trials."""
    values = _values(trials, score)
    return _mean(trials, score, digits) + (f" ± {stdev(values):.{digits}f}" if len(values) > 1 else "")


_ROWS = {
    "table2": _clustering,
    "table3": _perplexity,
    "convergence": _convergence,
    "table4": _topics,
    "figure5": _nmi_by_k,
}
