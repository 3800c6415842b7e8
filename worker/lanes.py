"""A worker has two lanes, so that no long training holds up the assignment of added documents."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from secrets import token_hex

from sqlalchemy.exc import SQLAlchemyError

from store import workers
from store.database import Database
from store.records import Presence
from worker.runner import Runner
from worker.sweeper import Sweeper
from worker.terms import Terms


class Lane:
    """A runner on a thread of its own."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._woken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop, name="lane", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._runner.stopping.set()
            self.wake()
            thread.join()

    def _loop(self) -> None:
        while not self._runner.stopping.is_set():
            self._woken.wait()
            self._woken.clear()
            self._runner.run_waiting_jobs()


@contextmanager
def working(database: Database, terms: Terms, wake: Callable[[], None]) -> Iterator[tuple[Runner, Lane]]:
    """Assigns and sweeps in the background. Yields the runner that trains, for the caller to drive, and the lane."""
    presence = Presence(token_hex(8), socket.gethostname(), list(terms.queues))
    with closing(Runner(database, terms, ("assign",))) as assigning:
        lane = Lane(assigning)
        with closing(Runner(database, terms, ("train", "split"), meanwhile=lane.wake)) as training, lane.running():
            try:
                with Sweeper(database, terms.lease_seconds, wake, presence).running():
                    yield training, lane
            finally:
                with suppress(SQLAlchemyError), database.write() as connection:
                    workers.withdraw(connection, presence)


class LocalWorker:
    """The worker of the embedded deployment, within the API's process."""

    def __init__(self, database: Database, terms: Terms) -> None:
        self._database, self._terms = database, terms
        self._lanes: list[Lane] = []

    def wake(self) -> None:
        """The API calls this for a new job, and the sweeper for any that it finds queued."""
        for lane in self._lanes:
            lane.wake()

    @contextmanager
    def running(self) -> Iterator[None]:
        with working(self._database, self._terms, self.wake) as (training, assigning):
            self._lanes = [Lane(training), assigning]
            with self._lanes[0].running():
                self.wake()
                yield
