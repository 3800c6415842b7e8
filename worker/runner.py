"""Claims jobs of some kinds, one at a time, and watches over them. It never imports torch."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from store import jobs
from store.database import Database
from store.records import Claim
from worker.reports import Outcome
from worker.stalls import ended_if_stalled
from worker.terms import Terms
from worker.trainer import Trainer

_RENEWAL_SECONDS = 0.25
_LAST_REPORT_SECONDS = 3
_logger = logging.getLogger(__name__)


class Runner:
    def __init__(
        self, database: Database, terms: Terms, kinds: tuple[str, ...], meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        """`meanwhile` is called several times a second during a job, and after it."""
        self._database, self._terms, self._kinds, self._meanwhile = database, terms, kinds, meanwhile
        # Only training needs libraries that take long to import.
        self._trains = "train" in kinds
        self._trainer = self._new_trainer() if self._trains else None
        self.stopping = threading.Event()
        """Once set, the running job goes back to the queue and no other is taken."""

    def run_waiting_jobs(self) -> None:
        try:
            while not self.stopping.is_set() and self.run_next_job():
                self._meanwhile()
        except Exception as error:  # The sweeper wakes the worker again for as long as a job waits.
            _logger.warning("No job can be run just now (%s).", type(error).__name__)

    def run_next_job(self) -> bool:
        """False if there was none."""
        wanted = jobs.of_kinds(self._kinds, self._terms.queues)
        with self._database.read() as connection:
            is_any = jobs.any_queued(connection, wanted)
        if (is_any or self._trains) and not (self._trainer and self._trainer.is_alive):
            self.close()
            self._trainer = self._new_trainer()
        if not (is_any and self._trainer):
            return False
        with self._database.write() as connection:
            claim = jobs.claim_next(connection, self._terms.lease_seconds, wanted)
        if claim is None:
            return False
        _logger.info("An attempt starts.", extra=claim.for_logs)
        self._trainer.start(claim)
        outcome = self._watch(self._trainer, claim)
        if outcome is None or not outcome["reusable"]:
            self._trainer.kill()
        self._settle(claim, outcome)
        return True

    def close(self) -> None:
        if self._trainer:
            self._trainer.kill()

    def _new_trainer(self) -> Trainer:
        return Trainer(self._database.url, self._terms, self._trains)

    def _watch(self, trainer: Trainer, claim: Claim) -> Outcome | None:
        """None if the attempt is to be broken off."""
        with ended_if_stalled(trainer, self._terms.stall_seconds):
            while not (outcome := trainer.wait(_RENEWAL_SECONDS)):
                self._meanwhile()
                if self.stopping.is_set() or not self._renew(trainer, claim):
                    # A job that has just published cannot be renewed either, and its process is worth keeping.
                    return trainer.wait(_LAST_REPORT_SECONDS if self._has_succeeded(claim) else _RENEWAL_SECONDS)
        return outcome

    def _has_succeeded(self, claim: Claim) -> bool:
        with suppress(SQLAlchemyError), self._database.read() as connection:
            return jobs.status_of(connection, claim.job_key) == "succeeded"
        return False

    def _renew(self, trainer: Trainer, claim: Claim) -> bool:
        try:
            with self._database.write() as connection:
                return jobs.renew(connection, claim, self._terms.lease_seconds, *trainer.progress)
        except SQLAlchemyError:
            # Training needs no database, and the sweeper allows a full lease after an outage.
            return True

    def _settle(self, claim: Claim, outcome: Outcome | None) -> None:
        """Changes nothing if the job has ended or passed to another attempt."""
        problem = outcome and (outcome["refusal"] or outcome["error"])
        with self._database.write() as connection:
            if outcome is None or (outcome["error"] and self.stopping.is_set()):
                jobs.release(connection, claim)
            elif outcome["refusal"]:
                jobs.fail(connection, claim, outcome["refusal"])
            elif outcome["error"]:
                jobs.retry_or_fail(connection, claim, outcome["error"])
            status = jobs.status_of(connection, claim.job_key)
        _logger.info("An attempt ends.", extra=claim.for_logs | {"status": status, "code": problem and problem["code"]})
