"""Claims jobs and watches over them. Celery and the local loop both call this; it never imports torch."""

import logging
import threading

from sqlalchemy.exc import SQLAlchemyError

from store import jobs
from store.database import Database
from store.records import Claim
from worker.reports import Outcome
from worker.trainer import Trainer

_RENEWAL_SECONDS = 0.25
_logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._trainer = Trainer(database.url)
        self.stopping = threading.Event()
        """Once set, the running job goes back to the queue and no other is taken."""

    def run_waiting_jobs(self) -> None:
        try:
            while not self.stopping.is_set() and self.run_next_job():
                pass
        except Exception as error:  # The sweeper wakes the worker again for as long as a job waits.
            _logger.warning("No job can be run just now (%s).", type(error).__name__)

    def run_next_job(self) -> bool:
        """False if there was none."""
        if not self._trainer.is_alive:
            self._trainer.kill()
            self._trainer = Trainer(self._database.url)
        with self._database.write() as connection:
            claim = jobs.claim_next(connection, self._lease_seconds)
        if claim is None:
            return False
        self._trainer.start(claim)
        outcome = self._watch(claim)
        if outcome is None or not outcome["reusable"]:
            self._trainer.kill()
        # Each of these does nothing if the job has ended or passed to another attempt.
        with self._database.write() as connection:
            if outcome is None or (outcome["error"] and self.stopping.is_set()):
                jobs.release(connection, claim)
            elif outcome["refusal"]:
                jobs.fail(connection, claim, outcome["refusal"])
            elif outcome["error"]:
                jobs.retry_or_fail(connection, claim, outcome["error"])
        return True

    def close(self) -> None:
        self._trainer.kill()

    def _watch(self, claim: Claim) -> Outcome | None:
        """None if the attempt is to be broken off."""
        while not (outcome := self._trainer.wait(_RENEWAL_SECONDS)):
            if self.stopping.is_set() or not self._renew(claim):
                # A job that has just published cannot be renewed either, and its process is worth keeping.
                return self._trainer.wait(_RENEWAL_SECONDS)
        return outcome

    def _renew(self, claim: Claim) -> bool:
        try:
            with self._database.write() as connection:
                return jobs.renew(connection, claim, self._lease_seconds, *self._trainer.progress)
        except SQLAlchemyError:
            # Training needs no database, and the sweeper allows a full lease after an outage.
            return True
