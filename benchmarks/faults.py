"""Kills, freezes and restarts real processes while a client works, then checks the job promise. Prints Markdown."""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tests.harness.faults.audit import FROM_FAULTS, REFUSED_SPLITS
from tests.harness.faults.deployment import deployed
from tests.harness.faults.plan import AIMS, KINDS, plan
from tests.harness.faults.trial import SETTINGS, Report, Trial

_WORKERS = {"embedded": 0, "celery": 2}
_NEURAL_SHARE = 0.15
_COUNTS = {
    "Corpora accepted": ["upload"],
    "Additions accepted": ["add"],
    "Retrainings, splits and renames accepted": ["retrain", "split", "rename"],
    "Retries answered from a receipt": ["replayed"],
    "Jobs that succeeded": ["succeeded"],
    "Jobs cancelled, or splits refused": ["cancelled", *REFUSED_SPLITS],
    "Jobs that failed after three faults": [*FROM_FAULTS],
    "Jobs that took several attempts": ["repeated"],
}


def main() -> None:
    arguments = _parse()
    names = arguments.deployments
    shares = [len(range(first, arguments.faults, len(names))) for first in range(len(names))]
    reports = [_run(name, share, arguments) for name, share in zip(names, shares, strict=True)]

    landed = [fault for report in reports for fault in report.landed]
    for column, title, rows in (0, "Phase", AIMS), (1, "Victim", ("api", "worker", "job", "postgres", "redis")):
        counts = Counter((fault[column], fault[2]) for fault in landed)
        _print([title, *KINDS], ([row, *(counts[row, kind] for kind in KINDS)] for row in rows))
    rows = [["Faults", *shares]]
    rows += [[row, *(sum(each.counts[key] for key in keys) for each in reports)] for row, keys in _COUNTS.items()]
    rows += [[row, *(len(each.breaches[row]) for each in reports)] for row in reports[0].breaches]
    _print(["", *names], rows)
    if breaches := [breach for report in reports for found in report.breaches.values() for breach in found]:
        raise SystemExit("\n".join(breaches))


def _run(name: str, count: int, arguments: argparse.Namespace) -> Report:
    seed = f"{name} {arguments.seed}"
    faults = plan(count, seed, has_servers=bool(_WORKERS[name]))
    with (
        tempfile.TemporaryDirectory() as folder,
        (arguments.log or Path(folder, "log")).open("a") as log,
        deployed(Path(folder), _WORKERS[name], log, log_level="info", **SETTINGS) as deployment,
    ):
        return Trial(deployment, seed, _NEURAL_SHARE).run(faults, lambda fault: print(name, fault, file=sys.stderr))


def _print(header: list[str], rows: Iterable[list[object]]) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    print(lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n")


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    add = parser.add_argument
    add("--faults", type=int, default=200, help="shared among the deployments")
    add("--seed", type=int, default=0)
    add("--deployments", nargs="+", choices=list(_WORKERS), default=list(_WORKERS))
    add("--log", type=Path, help="keep the service's log in this file")
    return parser.parse_args()


if __name__ == "__main__":
    main()
