from datetime import datetime
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection
from starlette.datastructures import FormData

from app import intake, memory
from app.bodies import json_or_file, with_body
from app.cleaning import CleanText
from app.dependencies import Store, Wake, Workspace, found
from app.idempotency import Once, Reply
from app.limits import Limited, Limits
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.problems import ProblemError
from app.routes.jobs import ACCEPTED, Job, queue_job, read_job
from app.submission import LONGEST_NAME, CorpusFile, CorpusJson, read_submission
from app.uploads.decisions import ReadReport
from store import corpora, models
from store.changes import Changes
from store.database import Database

router = APIRouter(prefix="/corpora", tags=["corpora"])


class Contents(BaseModel):
    """What a corpus's documents have beside their texts."""

    columns: list[str] = Field(description="Your own, which `where` and `by` can name.")
    has_labels: bool
    has_times: bool
    has_vectors: bool = Field(description="Whether every document has an `embedding`.")


class Corpus(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    document_count: int
    layout: Contents
    model_id: str | None = Field(description="Its current model.")
    reading: ReadReport | None = Field(description="For a file, what the reader decided and skipped.")
    created_at: datetime


class CorpusPage(Page[Corpus]):
    pass


class CreatedCorpus(BaseModel):
    corpus: Corpus
    job: Job | None


class ChangedCorpus(Corpus):
    job: Job | None = Field(None, description="In which the chosen model assigns the documents that it has not seen.")


class Tally(BaseModel):
    added: int
    replaced: int
    unchanged: int


class ReadDocument(BaseModel):
    id: str | None = Field(description="Null where one will be generated.")
    text: str | None = Field(description="Its beginning.")
    label: str | None
    time: datetime | None
    metadata: dict[str, Any]


class DryRun(Tally):
    reading: ReadReport | None = Field(description="For a file, what the reader decided and skipped.")
    documents: list[ReadDocument] = Field(description="The first few.")

    @classmethod
    def response(cls, changes: Changes, reading: Any, documents: Any) -> Response:
        shown = cls(**vars(changes), reading=reading, documents=documents)
        return Response(shown.model_dump_json(), media_type="application/json")


DRY_RUN = {"model": DryRun, "description": "What a request without `dry_run` would store."}


class CorpusChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model_id: CleanText | None = Field(None, description="One of the corpus's models, to be its current one.")
    name: CleanText | None = Field(None, min_length=1, max_length=LONGEST_NAME)


@router.post(
    "",
    status_code=202,
    response_model=CreatedCorpus,
    responses={200: DRY_RUN, 201: {"model": CreatedCorpus, "description": "Stored without training."}, 202: ACCEPTED},
    openapi_extra=json_or_file(CorpusJson, CorpusFile),
)
async def create_corpus(
    request: Request, database: Store, workspace: Workspace, wake: Wake, reply: Once, limits: Limited
) -> Response:
    """Stores documents, given as JSON or as a file, and starts a job that clusters them."""
    response = await with_body(request, lambda body: _store(database, workspace, body, reply, limits))
    wake()
    return response


def send_stored(reply: Reply, connection: Connection, corpus_key: int, stored: CreatedCorpus) -> Response:
    status, location = (202, f"/jobs/{stored.job.id}") if stored.job else (201, f"/corpora/{stored.corpus.id}")
    return reply.send(connection, corpus_key, status, stored, location)


def _store(database: Database, workspace: int, body: bytes | FormData, reply: Reply, limits: Limits) -> Response:
    submission = read_submission(body, CorpusJson, CorpusFile)
    options = limits.permitted(submission.options)
    if options.train and not options.dry_run:
        with database.read() as connection:
            limits.check_queue(connection, workspace)
    with intake.checked(submission, limits) as documents:
        if options.train or not documents.count:
            options.check_corpus(documents.count, documents.layout["has_vectors"])
        if options.dry_run:
            return DryRun.response(Changes(added=documents.count), submission.reading, documents.first)
        name = options.name or submission.filename[:LONGEST_NAME] or "corpus"
        with intake.loaded(database, workspace, name, documents, submission.reading) as key:  # noqa: SIM117
            with database.write() as connection:
                corpora.finish_loading(connection, key, documents.next_generated_id)
                job = queue_job(connection, workspace, key, options) if options.train else None
                corpus = Corpus.model_validate(corpora.find_by_key(connection, workspace, key))
                return send_stored(reply, connection, key, CreatedCorpus(corpus=corpus, job=job))


@router.get("", response_model=CorpusPage)
def list_corpora(database: Store, workspace: Workspace, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Any:
    """The newest first."""
    with database.read() as connection:
        return page(corpora.newest(connection, workspace, key_in(cursor), limit + 1), limit, Corpus.model_validate)


@router.get("/{corpus_id}")
def get_corpus(corpus_id: str, database: Store, workspace: Workspace) -> Corpus:
    with database.read() as connection:
        return Corpus.model_validate(found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id))


@router.patch("/{corpus_id}")
def update_corpus(
    corpus_id: str, change: CorpusChange, database: Store, workspace: Workspace, wake: Wake
) -> ChangedCorpus:
    """Sets the corpus's current model, or its name."""
    job = None
    with database.write() as connection:
        key = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id).key
        if change.model_id is not None:
            model = found(models.brief(connection, workspace, change.model_id), "model", change.model_id)
            if model.corpus_key != key:
                raise ProblemError("invalid_request", f"{model.id} is of another corpus. Choose one of this corpus's.")
            corpora.take_turn(connection, key)
            if job_id := models.make_current(connection, key, model.key):
                job = read_job(connection, workspace, job_id)
        if change.name is not None:
            corpora.rename(connection, key, change.name)
        changed = ChangedCorpus(**corpora.find_by_key(connection, workspace, key)._asdict(), job=job)
    if job:
        wake()
    return changed


@router.delete("/{corpus_id}", status_code=204)
def delete_corpus(corpus_id: str, database: Store, workspace: Workspace) -> None:
    """Deletes the corpus with its documents, jobs and models."""
    with database.read() as connection:
        corpus = found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id)
    corpora.remove(database, corpus.key)
    memory.forget()
