"""The parent's handle on a training process.

Training has its own process so that a crash, a leak or a cancellation ends nothing else. It is started ahead and kept
between jobs, because importing torch and compiling kernels take longer than a small job does.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue

import psutil

from store.records import Claim
from worker.reports import OUT_OF_MEMORY, Outcome
from worker.terms import Terms

_ENVIRONMENT = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Each thread would otherwise keep a heap of its own.
    "MALLOC_ARENA_MAX": "2",
    # cuBLAS repeats its results only with a fixed workspace.
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
}


class Trainer:
    def __init__(self, database_url: str, terms: Terms, trains: bool) -> None:
        self.progress = ("starting", 0.0)
        self.reports = 0
        self._cause: dict[str, str] | None = None
        self._outcomes: SimpleQueue[Outcome] = SimpleQueue()
        # Libraries print, so the reports get a pipe to themselves.
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading)
        with os.fdopen(writing, "w"):
            self._process = subprocess.Popen(
                # -P keeps a folder named models or store in the working directory from being imported.
                [sys.executable, "-P", "-m", "worker.child", "train" if trains else "assign"],
                stdin=subprocess.PIPE,
                stdout=2,
                pass_fds=[writing],
                env=_ENVIRONMENT | os.environ,
                text=True,
                bufsize=1,
                # Ctrl-C is for the parent, which gives the job back before it ends this process.
                process_group=0,
            )
        self._send([database_url, asdict(terms), writing])
        threading.Thread(target=self._read_reports, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(psutil.Process(self._process.pid).cpu_times()[:2])
        return 0

    def start(self, claim: Claim) -> None:
        self.progress = ("starting", 0.0)
        self._send(asdict(claim))

    def wait(self, seconds: float) -> Outcome | None:
        try:
            return self._outcomes.get(timeout=seconds)
        except Empty:
            return None

    def kill(self, cause: dict[str, str] | None = None) -> None:
        """`cause` becomes the error of the running attempt."""
        self._cause = self._cause or cause
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _send(self, order: object) -> None:
        assert self._process.stdin
        # If the process has died, `wait` says so.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(order) + "\n")

    def _read_reports(self) -> None:
        with self._pipe as lines:
            for report in (json.loads(line) for line in lines if line.endswith("\n")):
                self.reports += 1
                if "progress" in report:
                    self.progress = tuple(report["progress"])
                else:
                    self._outcomes.put(report["outcome"])
        error = self._cause or _cause_of_death(self._process.wait())
        self._outcomes.put(Outcome(refusal=None, error=error, reusable=False))


def _cause_of_death(exit_code: int) -> dict[str, str]:
    # The system kills a process that takes too much memory, and polars aborts when it cannot allocate.
    if exit_code in (-signal.SIGKILL, -signal.SIGABRT):
        return OUT_OF_MEMORY | {"detail": f"The training process was killed. Most likely: {OUT_OF_MEMORY['detail']}"}
    detail = f"The training process ended with code {exit_code}. The worker's log has the details."
    return {"code": "training_failed", "detail": detail}
