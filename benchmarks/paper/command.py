"""Rebuilds the tables and figures of the NVTC paper. Stop it at any time: the same command goes on where it stopped."""

import argparse
import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.paper.experiments import EXPERIMENTS, USUAL_PLAN, Cells
from benchmarks.paper.figures import figure
from benchmarks.paper.runs import Corpus, Results, Run
from benchmarks.paper.systems import SYSTEMS
from benchmarks.paper.tables import table
from tests.harness.corpora import LABELLED


def main(command_line: Sequence[str] | None = None) -> None:
    arguments = _parse(command_line)
    plan, results = dict(_plan(arguments)), Results(arguments.output / "runs")
    runs = {run.name: run for cells in plan.values() for trials in cells.values() for run in trials}
    # Trial by trial, so that an unfinished report already has every row.
    missing = sorted((run for run in runs.values() if not results.has(run)), key=lambda run: run.options.seed)
    print(f"{len(runs) - len(missing)} of {len(runs)} runs are stored in {results.folder}.", file=sys.stderr)
    if not arguments.report_only:
        for count, run in enumerate(_train(missing, results, arguments.processes), start=1):
            print(f"{count} of {len(missing)}: {run.name}", file=sys.stderr)
    arguments.output.mkdir(parents=True, exist_ok=True)
    report = "\n\n".join(_report(plan, results, arguments.output))
    (arguments.output / "report.md").write_text(report + "\n", encoding="utf-8")
    print(report)


def _plan(arguments: argparse.Namespace) -> Iterator[tuple[tuple[str, str], Cells]]:
    for path in arguments.corpora:
        corpus = Corpus.read(path)
        usual = USUAL_PLAN.get(corpus.name, EXPERIMENTS) if path.parent == LABELLED else EXPERIMENTS
        for experiment in arguments.experiments or usual:
            cells = EXPERIMENTS[experiment](corpus, range(arguments.trials))
            yield (experiment, corpus.name), {key: runs for key, runs in cells.items() if key[0] in arguments.systems}


def _train(runs: list[Run], results: Results, processes: int) -> Iterator[Run]:
    if processes == 1:
        yield from map(results.add, runs)
        return
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(results.add, runs)


def _report(plan: dict[tuple[str, str], Cells], results: Results, folder: Path) -> Iterator[str]:
    for (experiment, corpus), cells in plan.items():
        yield f"## {experiment} on {corpus}"
        if drawing := figure(experiment, corpus, cells, results):
            drawing.savefig(folder / f"{experiment}-{corpus}.png", dpi=90)
            yield f"![{experiment} on {corpus}]({experiment}-{corpus}.png)"
        if rows := table(experiment, corpus, cells, results):
            yield rows


def _parse(command_line: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run paper", description=__doc__)
    add = parser.add_argument
    add("corpora", nargs="*", help="names in ../shared/data, or JSON Lines files of text and label")
    add("--trials", type=int, default=3, help="the paper has 20 (default: 3)")
    add("--output", type=Path, default=Path("paper-results"), help="the folder (default: paper-results)")
    add("--experiments", nargs="+", choices=EXPERIMENTS, help="only these")
    add("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="only these")
    add("--processes", type=int, default=1, help="how many runs train at once (default: 1)")
    add("--report-only", action="store_true", help="train nothing, and report the runs that are stored")
    arguments = parser.parse_args(command_line)
    if min(arguments.trials, arguments.processes) < 1:
        parser.error("--trials and --processes must be at least 1")
    names = arguments.corpora or USUAL_PLAN
    arguments.corpora = [Path(name) if Path(name).is_file() else LABELLED / f"{name}.jsonl.xz" for name in names]
    if missing := [name for name, path in zip(names, arguments.corpora, strict=True) if not path.is_file()]:
        parser.error(f"{', '.join(missing)}: no such file, nor a corpus of that name in {LABELLED}")
    if len({path.name.partition(".")[0] for path in arguments.corpora}) < len(names):
        parser.error("the corpora need different file names")
    return arguments
