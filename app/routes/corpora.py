from datetime import datetime
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from app import intake
from app.cleaning import CleanText, clean_json
from app.dependencies import Store, Wake, Workspace, found
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.problems import ProblemError
from app.results import Cache
from app.routes.jobs import ACCEPTED, Job, queue_job
from app.submission import LONGEST_NAME, Submission, from_form, from_json
from app.uploads.upload import ReadReport
from store import corpora, models
from store.database import Database

router = APIRouter(prefix="/corpora", tags=["corpora"])
_BODIES = {"application/json": "CorpusJson", "multipart/form-data": "CorpusFile"}


class Corpus(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    document_count: int
    model_id: str | None = Field(description="Its current model.")
    reading: ReadReport | None = Field(description="For a file, what the reader decided and skipped.")
    created_at: datetime


class CorpusPage(Page[Corpus]):
    pass


class CreatedCorpus(BaseModel):
    corpus: Corpus
    job: Job | None


class CorpusChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model_id: CleanText | None = Field(None, description="One of the corpus's models, to be its current one.")
    name: CleanText | None = Field(None, min_length=1, max_length=LONGEST_NAME)


@router.post(
    "",
    status_code=202,
    responses={201: {"model": CreatedCorpus, "description": "Stored without training."}, 202: ACCEPTED},
    # FastAPI can describe only one body for a route, so the two are read and described by hand.
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {kind: {"schema": {"$ref": f"#/components/schemas/{name}"}} for kind, name in _BODIES.items()},
        }
    },
)
async def create_corpus(
    request: Request, response: Response, database: Store, workspace: Workspace, wake: Wake
) -> CreatedCorpus:
    """Stores documents, given as JSON or as a file, and starts a job that clusters them."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "application/json":
        body = await request.body()
        created = await run_in_threadpool(lambda: _store(database, workspace, from_json(body)))
    elif kind == "multipart/form-data":
        async with request.form(max_files=1) as form:
            created = await run_in_threadpool(lambda: _store(database, workspace, from_form(form)))
    else:
        detail = "Send JSON with `Content-Type: application/json`, or a file as in `curl -F file=@tickets.csv`."
        raise ProblemError("unsupported_media_type", detail)
    if created.job:
        wake()
    else:
        response.status_code = 201
    response.headers["Location"] = f"/jobs/{created.job.id}" if created.job else f"/corpora/{created.corpus.id}"
    return created


def _store(database: Database, workspace: int, submission: Submission) -> CreatedCorpus:
    options, job = submission.options, None
    with intake.checked(submission.documents, submission.place) as documents:
        if options.train:
            options.check_corpus(documents.count, documents.layout["has_vectors"])
        reading = submission.report and clean_json(submission.report.model_dump())
        with intake.loaded(database, workspace, submission.name, documents, reading) as key:  # noqa: SIM117
            with database.write() as connection:
                corpora.finish_loading(connection, key, documents.next_generated_id)
                if options.train:
                    job = queue_job(connection, workspace, key, options)
                corpus = Corpus.model_validate(corpora.find_by_key(connection, workspace, key))
    return CreatedCorpus(corpus=corpus, job=job)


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
def update_corpus(corpus_id: str, change: CorpusChange, database: Store, workspace: Workspace) -> Corpus:
    """Sets the corpus's current model, or its name."""
    with database.write() as connection:
        key = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id).key
        if change.model_id is not None:
            model = found(models.brief(connection, workspace, change.model_id), "model", change.model_id)
            if model.corpus_key != key:
                raise ProblemError("invalid_request", f"{model.id} is of another corpus. Choose one of this corpus's.")
            corpora.choose_model(connection, key, model.key)
        if change.name is not None:
            corpora.rename(connection, key, change.name)
        return Corpus.model_validate(corpora.find_by_key(connection, workspace, key))


@router.delete("/{corpus_id}", status_code=204)
def delete_corpus(corpus_id: str, database: Store, workspace: Workspace, memory: Cache) -> None:
    """Deletes the corpus with its documents, jobs and models."""
    with database.read() as connection:
        corpus = found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id)
    corpora.remove(database, corpus.key)
    memory.forget()
