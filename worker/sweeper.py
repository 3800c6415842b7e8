"""Keeps the job promise where a message or a worker is lost. Any number of sweepers may run."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from store import jobs, leftovers, workers
from store.database import Database
from store.records import Presence

_logger = logging.getLogger(__name__)


class Sweeper:
    def __init__(
        self, database: Database, lease_seconds: float, wake: Callable[[], None], worker: Presence | None = None
    ) -> None:
        """`worker` is the one in this process, which each sweep shows to be alive."""
        self._worker = worker
        self._database = database
        self._lease_seconds = lease_seconds
        self._wake = wake
        self._healthy_since: float | None = None
        self._last_seen = 0.0

    def sweep(self, clock: Callable[[], float] = time.monotonic) -> None:
        """Reclaims only after a full lease of health: during an outage no worker could renew."""
        try:
            with self._database.write() as connection:
                # A database that hung, and then answered, was out too.
                if self._healthy_since is None or clock() - self._last_seen > self._lease_seconds / 2:
                    self._healthy_since = clock()
                self._last_seen = clock()
                if clock() - self._healthy_since >= self._lease_seconds:
                    jobs.reclaim_expired(connection)
                if self._worker:
                    workers.announce(connection, self._worker, self._lease_seconds)
                any_queued = jobs.any_queued(connection)
            if any_queued:
                self._wake()
        except Exception as error:  # The sweeper is the last resort, so nothing may end it.
            self._healthy_since = None
            _logger.warning("A sweep failed (%s).", type(error).__name__)

    def collect(self) -> None:
        try:
            leftovers.remove_all(self._database)
        except Exception as error:
            _logger.warning("Leftovers could not be removed (%s).", type(error).__name__)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Collects on a thread of its own, since removing a large corpus takes longer than a lease."""
        stopping = threading.Event()

        def repeat(step: Callable[[], None], seconds: float) -> None:
            while not stopping.wait(seconds):
                step()

        self.sweep()
        sweeping, collecting = (
            threading.Thread(target=repeat, args=(step, share * self._lease_seconds), name="sweeper", daemon=True)
            for step, share in ((self.sweep, 1 / 8), (self.collect, 1 / 2))
        )
        sweeping.start()
        collecting.start()
        try:
            yield
        finally:
            stopping.set()
            # A last sweep would announce a worker that has withdrawn.
            sweeping.join(self._lease_seconds)
