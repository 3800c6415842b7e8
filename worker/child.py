"""The process that runs jobs. Orders come on standard input and reports go to a pipe, a JSON line each."""

import ctypes
import errno
import gc
import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TextIO

import psutil

from models.errors import ModelError
from store.database import OUTAGES, Database, cause_of
from store.jobs import ClaimLostError
from store.records import Claim
from worker.logs import log_as_json
from worker.reports import DATABASE_FAILED, DISK_FULL, OUT_OF_MEMORY, Outcome
from worker.terms import Terms

# Libraries keep some of what they free, so a process that has grown this much since its start is replaced.
_MOST_GROWTH_BYTES = 450_000_000
_PR_SET_PDEATHSIG = 1
_logger = logging.getLogger("worker.child")


def main() -> None:
    _live_as_long_as_the_parent()
    with suppress(OSError):
        # When memory runs out, Linux should end this process rather than the service or the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    url, given, pipe = json.loads(sys.stdin.readline())
    os.set_inheritable(pipe, False)
    reports = os.fdopen(pipe, "w", buffering=1)
    database, terms = Database(url), Terms(**given)
    log_as_json(terms.log_level)
    claims: SimpleQueue[Claim] = SimpleQueue()
    threading.Thread(target=_read_orders, args=(claims,), daemon=True).start()

    from worker.attempt import run

    if sys.argv[1] == "train":
        _prepare_to_train()
    # A job makes millions of rows, and the collector would walk them and all that was imported again and again.
    gc.freeze()
    gc.set_threshold(100_000)
    most_bytes = psutil.Process().memory_info().rss + _MOST_GROWTH_BYTES
    while True:
        outcome = _attempt(partial(run, database, terms), claims.get(), reports)
        gc.collect()
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)  # glibc's way to hand freed memory back.
        outcome["reusable"] = not outcome["error"] and psutil.Process().memory_info().rss < most_bytes
        _send(reports, {"outcome": outcome})


def _live_as_long_as_the_parent() -> None:
    # systemd signals all of a service's processes at once. The parent gives the job back, and then ends this one.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(AttributeError):
        # Linux ends even a process that is too stuck to see its pipe close, and may hold the database's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _prepare_to_train() -> None:
    from models.training import warm_up

    # Requests and assignments come first where they share the cores. Threads that start from here inherit it.
    os.nice(5)
    # On a full disk, the job will meet the same error and can report it.
    with suppress(OSError):
        warm_up()
    # Metrics and the matching of clusters import these late, and the first job should not wait for them either.
    for name in "sklearn.metrics", "scipy.optimize":
        import_module(name)


def _attempt(run: Callable[..., None], claim: Claim, reports: TextIO) -> Outcome:
    outcome = Outcome(error=None, refusal=None, reusable=False)
    try:
        run(claim, lambda stage, fraction: _send(reports, {"progress": [stage, fraction]}))
    except ClaimLostError:
        pass
    except ModelError as error:
        outcome["refusal"] = {"code": error.code, "detail": error.detail}
    except OUTAGES as error:
        _logger.warning("The database failed: %s", cause_of(error), extra=claim.for_logs)
        outcome["error"] = DATABASE_FAILED
    except Exception as error:
        _logger.exception("An attempt failed.", extra=claim.for_logs)
        detail = f"The job failed with {type(error).__name__}. The worker's log has the details."
        outcome["error"] = {"code": "training_failed", "detail": detail}
        if isinstance(error, MemoryError):
            outcome["refusal"] = OUT_OF_MEMORY
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            outcome["error"] = DISK_FULL
    return outcome


def _read_orders(claims: SimpleQueue[Claim]) -> None:
    for line in sys.stdin:
        claims.put(Claim(**json.loads(line)))
    # The parent is gone, and nobody renews the lease.
    os._exit(0)


def _send(reports: TextIO, report: dict[str, Any]) -> None:
    reports.write(json.dumps(report) + "\n")


if __name__ == "__main__":
    main()
