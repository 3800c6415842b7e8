"""Shoal beside its peers on labelled corpora. Prints Markdown tables; docs/benchmarks.md explains the columns."""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.libraries import run_library

_SCORES = "k", "acc", "nmi", "neighbours", "confidence", "error ratio"


def main() -> None:
    # Imported here, since each library's process imports this file anew and must start clean.
    from benchmarks.held_out import held_out
    from benchmarks.service import warm_service
    from tests.harness.corpora import LABELLED

    arguments = _parse()
    paths = [Path(name) if Path(name).is_file() else LABELLED / f"{name}.jsonl.xz" for name in arguments.corpora]
    if missing := [str(path) for path in paths if not path.is_file()]:
        raise SystemExit(f"There is no {', '.join(missing)}.")
    table = _Table()
    with warm_service(arguments.celery) as service:
        for path in paths:
            corpus = {"corpus": path.name.partition(".")[0]}
            if arguments.held_out:
                runs = [held_out(service, path, seed) for seed in range(arguments.seeds)]
                table.add(corpus | {name: f"{mean(run[name] for run in runs):.3f}" for name in runs[0]})
            else:
                _compare(service, path, arguments, lambda row: table.add(corpus | row))  # noqa: B023


def _compare(service: Any, path: Path, arguments: argparse.Namespace, show: Any) -> None:
    from benchmarks.service import run_service
    from tests.harness.corpora import read_labelled

    documents, seeds = read_labelled(path), range(arguments.seeds)
    yardstick = run_library("scikit-learn", path, seeds)
    true_k = len({document["label"] for document in documents})
    for name, k, its_seeds in ("Shoal", true_k, seeds), ("Shoal, k auto", "auto", range(arguments.auto)):
        if its_seeds:
            show(_row(name, [run_service(service, documents, k=k, seed=seed) for seed in its_seeds], yardstick))
    if arguments.mixture:
        show(_row("`mixture`", run_library("mixture", path, seeds), yardstick))
    show(_row("scikit-learn", yardstick, yardstick))
    for peer in arguments.peers:
        show(_row(peer, run_library(peer, path, range(1)), yardstick))


def _row(system: str, runs: list[Any], yardstick: list[Any]) -> dict[str, str]:
    scores = {name: mean(run.scores[name] for run in runs) for name in runs[0].scores}
    seconds = mean(run.seconds for run in runs)
    return {
        "system": system,
        **{name: format(scores[name], ".0f" if name == "k" else ".3f") if name in scores else "" for name in _SCORES},
        "seconds": f"{seconds:.1f}",
        "yardsticks": f"{seconds / mean(run.seconds for run in yardstick):.2f}",
        "peak MB": f"{max(run.peak_bytes for run in runs) / 1e6:.0f}",
    }


class _Table:
    """Prints each row as it comes, since a run can take an hour."""

    def __init__(self) -> None:
        self._has_header = False

    def add(self, row: dict[str, str]) -> None:
        if not self._has_header:
            print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            self._has_header = True
        print(f"| {' | '.join(row.values())} |", flush=True)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run benchmark", description=__doc__)
    add = parser.add_argument
    add("corpora", nargs="*", default=["20ng"], help="names in ../shared/data, or JSON Lines files of id, text, label")
    add("--seeds", type=int, default=5)
    add("--auto", type=int, default=0, metavar="SEEDS", help='also run with k: "auto"')
    add("--mixture", action="store_true", help="also run the warm start alone, as a library")
    add("--peers", nargs="+", choices=["bertopic", "tomotopy"], default=[], help="also run these, once each")
    add("--celery", action="store_true", help="use Postgres, Redis and a Celery worker")
    add("--held-out", action="store_true", help="instead, score predictions on new texts")
    return parser.parse_args()


if __name__ == "__main__":
    main()
