"""What is measured of a run, in one way for every system."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from models.metrics import agreement


@dataclass
class Run:
    seconds: float = 0
    peak_bytes: int = 0
    scores: dict[str, float] = field(default_factory=dict)

    def score(self, labels: Sequence[str], clusters: Sequence[int | None]) -> None:
        numbers = np.array([-1 if cluster is None else cluster for cluster in clusters])
        self.scores |= agreement(labels, numbers) | {"k": len(set(numbers.tolist()) - {-1})}


@contextmanager
def measured(processes: Callable[[], list[psutil.Process]]) -> Iterator[Run]:
    """Times the block, and samples the largest resident memory of the processes meanwhile."""
    run, done = Run(), threading.Event()

    def watch() -> None:
        watched = processes()
        while not done.wait(0.02):
            with suppress(psutil.NoSuchProcess):
                run.peak_bytes = max(run.peak_bytes, *(process.memory_info().rss for process in watched))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    try:
        yield run
    finally:
        run.seconds = time.perf_counter() - start
        done.set()
        watcher.join()


def timed(step: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    outcome = step()
    return time.perf_counter() - start, outcome


def error_ratio(labels: Sequence[str], clusters: Sequence[int | None], confidences: Sequence[float | None]) -> float:
    """The error rate of the more confident half, over that of the other half."""
    classes = np.unique(labels, return_inverse=True)[1]
    groups = np.unique([-1 if cluster is None else cluster for cluster in clusters], return_inverse=True)[1]
    class_of = dict(zip(*linear_sum_assignment(contingency_matrix(groups, classes), maximize=True), strict=True))
    wrong = np.array([class_of.get(group) for group in groups]) != classes
    unsure, sure = np.array_split(wrong[np.argsort([each or 0 for each in confidences], kind="stable")], 2)
    return float(sure.mean() / max(unsure.mean(), 1e-9))
