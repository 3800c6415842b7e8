"""The figures, from whichever of their runs have finished."""

from collections.abc import Callable

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from benchmarks.paper.experiments import Cells
from benchmarks.paper.runs import Results, Run
from benchmarks.paper.systems import TITLES
from models.analyses.tsne import tsne

_PANEL_INCHES = 3.2
_PALETTE = np.vstack([colormaps[name].colors for name in ("tab20", "tab20b")])


def figure(experiment: str, corpus: str, cells: Cells, results: Results) -> Figure | None:
    cells = {key: finished for key, runs in cells.items() if (finished := list(filter(results.has, runs)))}
    return _DRAWINGS[experiment](corpus, cells, results) if cells and experiment in _DRAWINGS else None


def _by_class(_: str, cells: Cells, results: Results) -> Figure:
    return _maps({TITLES[system]: runs[0] for (system, _), runs in cells.items()}, "classes", results)


def _by_cluster(_: str, cells: Cells, results: Results) -> Figure:
    return _maps({f"k = {k}": runs[0] for (_, k), runs in cells.items()}, "clusters", results)


def _maps(panels: dict[str, Run], colour_by: str, results: Results) -> Figure:
    drawing = Figure(figsize=(_PANEL_INCHES * len(panels), _PANEL_INCHES), layout="constrained")
    for axes, (title, run) in zip(drawing.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        sample = results.sample(run)
        colours = _PALETTE[sample[colour_by] % len(_PALETTE)]
        axes.scatter(*tsne(sample["embeddings"]).T, c=colours, s=4, linewidths=0, antialiased=False)
        axes.set(title=title, xticks=[], yticks=[])
    return drawing


def _nmi_by_k(corpus: str, cells: Cells, results: Results) -> Figure:
    drawing = Figure(figsize=(1.25 * _PANEL_INCHES, 0.9 * _PANEL_INCHES), layout="constrained")
    scores = {k: [record["scores"]["nmi"] for record in results.records(runs)] for (_, k), runs in cells.items()}
    axes = drawing.subplots()
    axes.plot(list(scores), [np.mean(trials) for trials in scores.values()], label="Mean")
    each = [(k, nmi) for k, trials in scores.items() for nmi in trials]
    axes.scatter(*zip(*each, strict=True), s=12, color="black", label="Trials")
    axes.set(title=f"{TITLES['paper']}, on {corpus}", xlabel="k", ylabel="NMI", xticks=list(scores))
    axes.legend()
    return drawing


_DRAWINGS: dict[str, Callable[[str, Cells, Results], Figure]] = {
    "figure4": _by_class,
    "figure5": _nmi_by_k,
    "figure6": _by_cluster,
}
