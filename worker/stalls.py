"""Tells a process that is stuck from one that is busy with a long step."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from worker.reports import STALLED
from worker.trainer import Trainer

# A process that computes but reports nothing gets this many times as long as one that does neither.
_PATIENCE_WITH_WORK = 24
_IDLE_SHARE = 0.01


class StallWatch:
    def __init__(self, seconds: float, clock: Callable[[], float] = monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._reports, self._cpu_seconds = -1, 0.0
        self._looked = self._reported = self._worked = clock()

    def is_stalled(self, reports: int, cpu_seconds: float) -> bool:
        """Takes how many reports the process has sent so far, and how much it has computed."""
        now = self._clock()
        # If the watcher was itself held up, by a frozen worker or machine, so was the process.
        if reports != self._reports or now - self._looked > self._seconds / 4:
            self._reports, self._reported = reports, now
        if self._reported == now or cpu_seconds - self._cpu_seconds > _IDLE_SHARE * self._seconds:
            self._cpu_seconds, self._worked = cpu_seconds, now
        self._looked = now
        return now - self._worked > self._seconds or now - self._reported > _PATIENCE_WITH_WORK * self._seconds


@contextmanager
def ended_if_stalled(trainer: Trainer, seconds: float) -> Iterator[None]:
    """Watches on a thread of its own, since a stuck process may hold the lock that a lease's renewal waits for."""
    watch, is_over = StallWatch(seconds), threading.Event()

    def look() -> None:
        while not is_over.wait(seconds / 16):
            if watch.is_stalled(trainer.reports, trainer.cpu_seconds):
                trainer.kill(STALLED)

    thread = threading.Thread(target=look, name="stall watch", daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
