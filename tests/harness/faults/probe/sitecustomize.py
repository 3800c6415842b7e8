"""The process's side of `traps.py`. Python imports it at start-up, where this folder is on PYTHONPATH.

A process passes a point before each SQL statement, before and after each commit, and at each report of training.
"""

import fcntl
import json
import os
import sys
import threading
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from sqlalchemy import Engine, Pool, event

FOLDER = Path(os.environ["TRAPS_FOLDER"])
# The first of these that is on the stack gives the phase.
PHASES = {
    "migrations/versions/": "migration",
    "store/jobs.py:claim_next": "queueing",
    "store/wakeup.py:_send": "queueing",
    "app/routes/jobs.py:create_job": "queueing",
    "app/routes/corpora.py:_store": "upload",
    "app/routes/additions.py:_add": "addition",
    "store/jobs.py:succeed": "publishing",
    "worker/publishing.py:publish": "publishing",
    "store/fits.py:write": "saving",
    "store/fits.py:extend": "assigning",
    "probe/sitecustomize.py:report": "training",
}
# So that a tiny corpus is written in several pieces, as a large one is.
SIZES = {
    ("app.intake", "_BATCH_DOCUMENTS"): 8,
    ("store.fits", "_ROWS_AT_ONCE"): 16,
    ("worker.rows", "_ROWS_AT_ONCE"): 16,
    ("worker.assign_job", "_DOCUMENTS_AT_ONCE"): 8,
}
passed, transaction = Counter(), threading.local()


def point(*_, stage=None):
    with suppress(FileNotFoundError), (FOLDER / "set").open() as file:
        trap = json.load(file)
        if phase() != trap["phase"] or trap["stage"] not in (None, stage):
            return
        passed[trap["number"]] += 1
        if passed[trap["number"]] > trap["skip"]:
            # Of several processes, only one can rename it.
            (FOLDER / "set").rename(sprung := FOLDER / f"{trap['number']}.{os.getpid()}")
            fcntl.flock(file, fcntl.LOCK_SH)
            exec(json.loads(sprung.read_text())["code"], {})


def phase():
    """It lasts until the transaction is over."""
    stack = " ".join(f"{frame.f_code.co_filename}:{frame.f_code.co_name}" for frame, _ in traceback.walk_stack(None))
    transaction.phase = next((PHASES[place] for place in PHASES if place in stack), vars(transaction).get("phase"))
    return transaction.phase


def last_point(*_, stage=None):
    point(stage=stage)
    transaction.phase = None


def shrink_sizes(*_):
    for (module, name), size in SIZES.items():
        if getattr(sys.modules.get(module), name, None):
            setattr(sys.modules[module], name, size)


def watch_training():
    from models import training

    def train(texts, options, vectors, progress, *rest, real=training.train):
        def report(stage, fraction):
            progress(stage, fraction)
            if stage in ("search", "train"):
                last_point(stage=stage)

        return real(texts, options, vectors, report, *rest)

    # Without the warm-up, a new process imports torch only if a job needs it.
    training.train, training.warm_up = train, lambda: None


(FOLDER / "processes" / f"{os.getpid()}.{psutil.Process().create_time():.0f}").touch()
event.listen(Engine, "before_cursor_execute", point)
event.listen(Engine, "commit", point)
event.listen(Pool, "checkin", last_point)
event.listen(Pool, "connect", shrink_sizes)
if sys.orig_argv[-2:] == ["worker.child", "train"]:
    watch_training()
