"""The worker of the embedded deployment: a thread beside the API."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from store.database import Database
from worker.runner import Runner


class LocalWorker:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._woken = threading.Event()

    def wake(self) -> None:
        """The API calls this for a new job, and the sweeper for any that it finds queued."""
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        with closing(Runner(self._database, self._lease_seconds)) as runner:
            thread = threading.Thread(target=self._loop, args=(runner,), name="worker", daemon=True)
            thread.start()
            try:
                yield
            finally:
                runner.stopping.set()
                self.wake()
                thread.join()

    def _loop(self, runner: Runner) -> None:
        while not runner.stopping.is_set():
            self._woken.wait()
            self._woken.clear()
            runner.run_waiting_jobs()
