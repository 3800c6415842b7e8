from datetime import datetime
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.dependencies import Store, Wake, Workspace, found
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.problems import Problem, ProblemError
from app.submission import JobOptions
from store import corpora, jobs
from store.database import Row

router = APIRouter(tags=["jobs"])
ACCEPTED = {"headers": {"Location": {"description": "The job's path.", "schema": {"type": "string"}}}}
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class ResolvedOptions(BaseModel):
    """As asked, with the defaults filled in. Once trained, `language` and `encoder` are those that were chosen."""

    k: int | Literal["auto"]
    algorithm: str
    seed: int
    language: str
    stop_words: list[str]
    encoder: str
    params: dict[str, Any]


class Progress(BaseModel):
    stage: str = Field(examples=["search"])
    fraction: float = Field(description="Of the whole job, from 0 to 1.")


class Job(BaseModel):
    id: str
    corpus_id: str
    status: Status
    progress: Progress
    options: ResolvedOptions
    model_id: str | None = Field(description="The result, once the job has succeeded.")
    warnings: list[str]
    error: Problem | None
    attempt: int = Field(description="How often a worker has started it.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, row: Row) -> Self:
        progress, error = Progress(stage=row.stage, fraction=row.fraction), row.error and Problem.of(**row.error)
        return cls.model_validate(row._asdict() | {"progress": progress, "error": error})


class JobPage(Page[Job]):
    pass


def queue_job(connection: Connection, workspace: int, corpus_key: int, options: JobOptions) -> Job:
    return _read_job(
        connection, workspace, jobs.create(connection, corpus_key, options.for_training(), options.activate)
    )


def _read_job(connection: Connection, workspace: int, job_id: str) -> Job:
    return Job.of(found(jobs.find(connection, workspace, job_id), "job", job_id))


@router.post("/corpora/{corpus_id}/jobs", status_code=202, responses={202: ACCEPTED})
def create_job(
    corpus_id: str,
    response: Response,
    database: Store,
    workspace: Workspace,
    wake: Wake,
    options: JobOptions | None = None,
) -> Job:
    """Trains another model on a stored corpus."""
    options = options or JobOptions()
    with database.write() as connection:
        corpus = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id)
        options.check_corpus(corpus.document_count, corpus.layout["has_vectors"])
        job = queue_job(connection, workspace, corpus.key, options)
    wake()
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@router.get("/jobs", response_model=JobPage)
def list_jobs(
    database: Store,
    workspace: Workspace,
    corpus: Annotated[str | None, Query(description="Only this corpus's.")] = None,
    status: Status | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with database.read() as connection:
        key = None if corpus is None else found(corpora.find(connection, workspace, corpus), "corpus", corpus).key
        return page(jobs.newest(connection, workspace, key, status, key_in(cursor), limit + 1), limit, Job.of)


@router.get("/jobs/{job_id}")
def get_job(job_id: str, database: Store, workspace: Workspace) -> Job:
    with database.read() as connection:
        return _read_job(connection, workspace, job_id)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, database: Store, workspace: Workspace) -> Job:
    """Ends a queued or running job. It publishes nothing."""
    with database.write() as connection:
        jobs.cancel_one(connection, found(jobs.find(connection, workspace, job_id), "job", job_id).key)
        job = _read_job(connection, workspace, job_id)
    if job.status != "cancelled":
        raise ProblemError("job_finished", f"{job.id} has already {job.status}, so there is nothing to cancel.")
    return job
