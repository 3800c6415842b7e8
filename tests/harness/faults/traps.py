"""Holds a real process still at a chosen point of its work, so that a fault lands there on a machine of any speed."""

import fcntl
import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil


class Traps:
    def __init__(self, folder):
        self._folder, self._numbers, self._known = folder, count(), []
        (folder / "processes").mkdir(parents=True)
        paths = str(Path(__file__).with_name("probe")), os.environ.get("PYTHONPATH")
        self.environment = {"TRAPS_FOLDER": str(folder), "PYTHONPATH": os.pathsep.join(filter(None, paths))}

    def set(self, phase, skip=0, stage=None):
        """For the first process that has passed `skip` points of the phase. One trap is set at a time."""
        return Trap(self._folder, {"number": next(self._numbers), "phase": phase, "skip": skip, "stage": stage})

    def living_processes(self):
        """Of all that ever started with this environment, whoever their parent is now."""
        for file in (self._folder / "processes").iterdir():
            with suppress(psutil.NoSuchProcess):
                process, started = psutil.Process(int(file.stem)), int(file.suffix[1:])
                # Its id may have passed to another process since.
                if abs(process.create_time() - started) < 2:
                    self._known.append(process)
            file.unlink()
        self._known = [process for process in self._known if not is_gone(process)]
        return self._known


class Trap:
    def __init__(self, folder, terms):
        self._folder, self._terms = folder, terms
        self._file = (folder / "new").open("w")
        # The process that springs the trap waits for this lock.
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self._write()
        (folder / "new").rename(folder / "set")

    @property
    def pid(self):
        """Of the process that sprang it, or None."""
        return next((int(file.suffix[1:]) for file in self._folder.glob(f"{self._terms['number']}.*")), None)

    def release(self, code=""):
        """The process runs `code` where it stands, and goes on."""
        self._write(code=code)
        self._file.close()

    def _write(self, **changes):
        self._file.seek(0)
        json.dump(self._terms | changes, self._file)
        self._file.flush()


def is_gone(process):
    try:
        # A process shows as a zombie once its first thread has ended, but its parent learns of it after the last.
        return not process.is_running() or (process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)
    except psutil.NoSuchProcess:
        return True
