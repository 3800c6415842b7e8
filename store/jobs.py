"""The job row and its transitions. It is the truth: a message from the broker only says to look here.

queued ─claim─► running ─► succeeded, failed or cancelled
   ▲───────────────┘ the worker stopped or died
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, insert, select, true, update

from store import tables as t
from store.database import Row, clock
from store.records import Claim
from store.scope import newest_first, visible_in

MOST_FAILURES = 3
QUEUES = "cpu", "gpu"
UNFINISHED = "queued", "running"
_WORKER_LOST = {
    "code": "worker_lost",
    "detail": f"The job's worker vanished {MOST_FAILURES} times. Check the workers' logs and memory, then train again.",
}
_ANY, _IS_QUEUED = true(), t.jobs.c.status == "queued"
# Short jobs that someone is waiting for go first, and a comparison's many last.
_URGENCY = t.jobs.c.kind == "train", t.jobs.c.comparison_key.is_not(None), t.jobs.c.key


class ClaimLostError(Exception):
    """The job was cancelled or deleted, or another attempt has it."""


def create(
    connection: Connection, corpus_key: int, options: dict[str, Any], activate: bool | None = None, **columns: Any
) -> str:
    next_turn = update(t.corpora).where(t.corpora.c.key == corpus_key).values(last_turn=t.corpora.c.last_turn + 1)
    turn = connection.execute(next_turn.returning(t.corpora.c.last_turn)).scalar_one()
    row = {"corpus_key": corpus_key, "options": options, "activate": activate, "turn": turn, **columns}
    job_id: str = connection.execute(insert(t.jobs).returning(t.jobs.c.id), row).scalar_one()
    return job_id


def find(connection: Connection, workspace: int, job_id: str) -> Row | None:
    return connection.execute(_visible(workspace).where(t.jobs.c.id == job_id)).first()


def newest(
    connection: Connection, workspace: int, corpus_key: int | None, status: str | None, before: int | None, limit: int
) -> Sequence[Row]:
    rows = _visible(workspace)
    if corpus_key is not None:
        rows = rows.where(t.jobs.c.corpus_key == corpus_key)
    if status is not None:
        rows = rows.where(t.jobs.c.status == status)
    return newest_first(connection, rows, t.jobs, before, limit)


def of_kinds(kinds: Sequence[str], queues: Sequence[str]) -> ColumnElement[bool]:
    return t.jobs.c.kind.in_(kinds) & t.jobs.c.queue.in_(queues)


def any_queued(connection: Connection, which: ColumnElement[bool] = _ANY) -> bool:
    return connection.scalar(select(t.jobs.c.key).where(_IS_QUEUED, which).limit(1)) is not None


def count_queued(connection: Connection, workspace: int) -> int:
    own = select(func.count()).select_from(t.jobs.join(t.corpora)).where(_IS_QUEUED, visible_in(workspace))
    return connection.execute(own).scalar_one()


def queued_by_queue(connection: Connection) -> dict[str, int]:
    counts = select(t.jobs.c.queue, func.count().label("jobs")).where(_IS_QUEUED).group_by(t.jobs.c.queue)
    return {row.queue: row.jobs for row in connection.execute(counts)}


def tally(connection: Connection) -> Sequence[Row]:
    groups = t.jobs.c["kind", "queue", "status"]
    totals = func.count().label("jobs"), func.sum(t.jobs.c.failures).label("failures")
    return connection.execute(
        select(*groups, *totals, func.min(t.jobs.c.created_at).label("oldest")).group_by(*groups)
    ).all()


def status_of(connection: Connection, key: int) -> str:
    return connection.scalar(select(t.jobs.c.status).where(t.jobs.c.key == key)) or "deleted"


def claim_next(connection: Connection, lease_seconds: float, which: ColumnElement[bool] = _ANY) -> Claim | None:
    # FOR NO KEY UPDATE, since an open insert that refers to the row would hide it from FOR UPDATE SKIP LOCKED.
    queued = select(t.jobs.c.key).where(_IS_QUEUED, which).order_by(*_URGENCY).limit(1)
    key = connection.scalar(queued.with_for_update(key_share=True, skip_locked=True))
    if key is None:
        return None
    started = {"status": "running", "stage": "starting", "fraction": 0, "started_at": t.now()}
    lease = {"attempt": t.jobs.c.attempt + 1, "lease_ends": clock(connection) + lease_seconds}
    claimed = update(t.jobs).where(t.jobs.c.key == key).values(started | lease).returning(t.jobs.c.attempt, t.jobs.c.id)
    return Claim(key, *connection.execute(claimed).one())


def held(connection: Connection, claim: Claim) -> Row:
    """The fence: every write for a job first finds that its claim still holds."""
    job = connection.execute(select(t.jobs).where(_is_held(claim))).first()
    if job is None:
        raise ClaimLostError
    return job


def renew(connection: Connection, claim: Claim, lease_seconds: float, stage: str, fraction: float) -> bool:
    values = {"lease_ends": clock(connection) + lease_seconds, "stage": stage, "fraction": fraction}
    return connection.execute(update(t.jobs).where(_is_held(claim)).values(values)).rowcount == 1


def succeed(
    connection: Connection, claim: Claim, model_id: str | None, options: dict[str, Any], warnings: list[str]
) -> None:
    outcome = {"model_id": model_id, "options": options, "warnings": warnings, "fraction": 1}
    if not _finish(connection, _is_held(claim), "succeeded", outcome):
        raise ClaimLostError


def fail(connection: Connection, claim: Claim, error: dict[str, str]) -> None:
    _finish(connection, _is_held(claim), "failed", {"error": error})


def cancel(connection: Connection, which: ColumnElement[bool]) -> None:
    """Final at once. The worker learns of it at its next renewal, and can publish nothing meanwhile."""
    _finish(connection, which & t.jobs.c.status.in_(UNFINISHED), "cancelled", {})


def cancel_one(connection: Connection, key: int) -> None:
    cancel(connection, t.jobs.c.key == key)


def cancel_last_split(connection: Connection, corpus_key: int) -> bool:
    """False if none is unfinished."""
    splits = t.jobs.c.corpus_key == corpus_key, t.jobs.c.kind == "split", t.jobs.c.status.in_(UNFINISHED)
    if key := connection.scalar(select(func.max(t.jobs.c.key)).where(*splits)):
        cancel_one(connection, key)
    return key is not None


def release(connection: Connection, claim: Claim) -> None:
    """Gives the job back without counting a failure."""
    _requeue(connection, _is_held(claim), failures=0)


def retry_or_fail(connection: Connection, claim: Claim, error: dict[str, str]) -> None:
    _count_failure(connection, _is_held(claim), error)


def reclaim_expired(connection: Connection) -> None:
    """Passes over a row that a frozen worker has locked, which would otherwise hold up every sweeper."""
    expired = select(t.jobs.c.key).where(t.jobs.c.status == "running", t.jobs.c.lease_ends < clock(connection))
    if keys := connection.scalars(expired.with_for_update(key_share=True, skip_locked=True)).all():
        _count_failure(connection, t.jobs.c.key.in_(keys), _WORKER_LOST)


def _count_failure(connection: Connection, which: ColumnElement[bool], error: dict[str, str]) -> None:
    is_last = t.jobs.c.failures + 1 >= MOST_FAILURES
    _finish(connection, which & is_last, "failed", {"error": error, "failures": MOST_FAILURES})
    _requeue(connection, which & ~is_last, failures=1)


def _requeue(connection: Connection, which: ColumnElement[bool], failures: int) -> None:
    values = {"status": "queued", "stage": "queued", "fraction": 0, "lease_ends": None}
    connection.execute(update(t.jobs).where(which).values(values | {"failures": t.jobs.c.failures + failures}))


def _finish(connection: Connection, which: ColumnElement[bool], status: str, outcome: dict[str, Any]) -> bool:
    values = {"status": status, "stage": status, "lease_ends": None, "finished_at": t.now()}
    return connection.execute(update(t.jobs).where(which).values(values | outcome)).rowcount > 0


def _is_held(claim: Claim) -> ColumnElement[bool]:
    return (t.jobs.c.key == claim.job_key) & (t.jobs.c.attempt == claim.attempt) & (t.jobs.c.status == "running")


def _visible(workspace: int) -> Select[*tuple[Any, ...]]:
    return select(t.jobs, t.corpora.c.id.label("corpus_id")).join(t.corpora).where(visible_in(workspace))
