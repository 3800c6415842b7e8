from datetime import datetime
from typing import Any, Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.dependencies import OfCorpus, Store, Wake, Workspace, found, key_of_corpus
from app.idempotency import Once
from app.limits import Limited
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.problems import Problem, ProblemError
from app.submission import JobOptions, RetrainingOptions, validated
from models.options import Category
from store import corpora, jobs, models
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
    categories: list[Category] = []


class Progress(BaseModel):
    stage: str = Field(examples=["search"])
    fraction: float = Field(description="Of the whole job, from 0 to 1.")


class Job(BaseModel):
    id: str
    corpus_id: str
    kind: Literal["train", "assign", "split"]
    queue: Literal["cpu", "gpu"]
    status: Status
    progress: Progress
    options: ResolvedOptions = Field(description="For a job that assigns or splits, those of the model.")
    model_id: str | None = Field(description="The result, once the job has succeeded.")
    warnings: list[str]
    error: Problem | None
    attempt: int = Field(description="How often a worker has started it.")
    failures: int = Field(description="How many attempts were lost or failed. The third ends the job.")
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
    request = options.model_dump(include={"start"})
    job_id = jobs.create(
        connection, corpus_key, options.for_training(), options.activate, request=request, queue=options.queue
    )
    return read_job(connection, workspace, job_id)


def read_job(connection: Connection, workspace: int, job_id: str) -> Job:
    return Job.of(found(jobs.find(connection, workspace, job_id), "job", job_id))


@router.post("/corpora/{corpus_id}/jobs", status_code=202, response_model=Job, responses={202: ACCEPTED})
def create_job(
    corpus_id: str,
    reply: Once,
    limits: Limited,
    database: Store,
    workspace: Workspace,
    wake: Wake,
    options: RetrainingOptions | None = None,
) -> Response:
    """Trains another model on a stored corpus. If it takes over, clusters that persist keep their ids and names."""
    with database.write() as connection:
        corpus = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id)
        options = limits.permitted(_inheriting(options or RetrainingOptions(), models.current(connection, corpus.key)))
        options.check_corpus(corpus.document_count, corpus.layout["has_vectors"])
        limits.check_queue(connection, workspace)
        job = queue_job(connection, workspace, corpus.key, options)
        response = reply.send(connection, corpus.key, 202, job, f"/jobs/{job.id}")
    wake()
    return response


def _inheriting(options: RetrainingOptions, current: Row | None) -> RetrainingOptions:
    """What the user has told the current model about the corpus stays, until they send something else."""
    if current is None:
        return options
    told, params = {"stop_words": current.options["stop_words"]}, options.typed_params
    if params.takes_guidance:
        told["categories"] = current.options.get("categories", [])
    if params.reads_vectors and current.options["encoder"] == "provided":
        told["encoder"] = "provided"
    return validated(
        RetrainingOptions,
        told | options.model_dump(include=options.model_fields_set - {"params"}) | {"params": options.params},
    )


@router.get("/jobs", response_model=JobPage)
def list_jobs(
    database: Store,
    workspace: Workspace,
    corpus: OfCorpus = None,
    status: Status | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with database.read() as connection:
        key = key_of_corpus(connection, workspace, corpus)
        return page(jobs.newest(connection, workspace, key, status, key_in(cursor), limit + 1), limit, Job.of)


@router.get("/jobs/{job_id}")
def get_job(job_id: str, database: Store, workspace: Workspace) -> Job:
    with database.read() as connection:
        return read_job(connection, workspace, job_id)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, database: Store, workspace: Workspace) -> Job:
    """Ends a queued or running job. It publishes nothing."""
    with database.write() as connection:
        jobs.cancel_one(connection, found(jobs.find(connection, workspace, job_id), "job", job_id).key)
        job = read_job(connection, workspace, job_id)
    if job.status != "cancelled":
        raise ProblemError("job_finished", f"{job.id} has already {job.status}, so there is nothing to cancel.")
    return job
