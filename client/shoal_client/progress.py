"""The line that shows how far a job is."""

import sys
from collections.abc import Callable
from typing import TypeAlias

from shoal_client.schemas import Job

Progress: TypeAlias = bool | Callable[[Job], object]
"""True draws a line in a terminal or a notebook. A function is given the job each time that it is polled."""
_BAR, _LINE = 30, 60


def report(progress: Progress, job: Job) -> None:
    if callable(progress):
        progress(job)
    elif progress and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        fraction, stage = job["progress"]["fraction"], job["progress"]["stage"]
        line = "" if job["finished_at"] else f"[{'#' * round(_BAR * fraction):<{_BAR}}] {fraction:4.0%} {stage}"
        print(f"\r{line:<{_LINE}}", end="" if line else "\r", file=sys.stderr, flush=True)
