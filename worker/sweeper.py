"""Keeps the job promise where a message or a worker is lost. Any number of sweepers may run."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from store import jobs, leftovers
from store.database import Database

_logger = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, database: Database, lease_seconds: float, wake: Callable[[], None]) -> None:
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
                any_queued = jobs.any_queued(connection)
            if any_queued:
                self._wake()
            leftovers.remove_unused_fits(self._database)
            leftovers.remove_abandoned_corpora(self._database)
        except Exception as error:  # The sweeper is the last resort, so nothing may end it.
            self._healthy_since = None
            _logger.warning("A sweep failed (%s).", type(error).__name__)

    @contextmanager
    def running(self) -> Iterator[None]:
        stopping = threading.Event()

        def loop() -> None:
            while not stopping.is_set():
                self.sweep()
                stopping.wait(self._lease_seconds / 8)

        threading.Thread(target=loop, name="sweeper", daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
