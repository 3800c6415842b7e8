"""One attempt at a job of any kind."""

from models.algorithms.task import Progress
from store import jobs
from store.database import Database
from store.records import Claim
from worker import assign_job, split_job, train_job

_KINDS = {"train": train_job.run, "assign": assign_job.run, "split": split_job.run}


def run(database: Database, claim: Claim, progress: Progress) -> None:
    progress("read", 0)
    with database.read() as connection:
        kind = jobs.held(connection, claim).kind
    _KINDS[kind](database, claim, progress)
