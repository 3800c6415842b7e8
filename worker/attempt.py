"""One attempt at a job of any kind."""

from collections.abc import Callable
from functools import partial

from models.algorithms.task import Progress
from store import jobs
from store.database import Database
from store.records import Claim
from worker import assign_job, split_job, train_job
from worker.terms import Terms


def run(database: Database, terms: Terms, claim: Claim, progress: Progress) -> None:
    progress("read", 0)
    with database.read() as connection:
        kind = jobs.held(connection, claim).kind
    train = partial(train_job.run, checkpoint_seconds=terms.checkpoint_seconds)
    kinds: dict[str, Callable[..., None]] = {"train": train, "assign": assign_job.run, "split": split_job.run}
    kinds[kind](database, claim, progress)
