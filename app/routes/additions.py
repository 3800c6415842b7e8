"""Changing a stored corpus's documents."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy import Connection
from starlette.datastructures import FormData

from app import intake, memory
from app.bodies import json_or_file, with_body
from app.dependencies import Store, Wake, Workspace, found
from app.idempotency import Once, Reply
from app.intake import Intake
from app.limits import Limited, Limits
from app.routes.corpora import DRY_RUN, Corpus, CreatedCorpus, DryRun, Tally, send_stored
from app.routes.jobs import ACCEPTED, read_job
from app.submission import AdditionFile, AdditionJson, read_submission
from app.uploads.decisions import ReadReport
from models.text.cleaner import distinct_words
from store import changes, corpora, documents, models
from store import tables as t
from store.changes import Survey
from store.database import Database, Row
from store.records import Layout

router = APIRouter(prefix="/corpora/{corpus_id}/documents", tags=["corpora"])
_MOST_DELETED = 1000


class Addition(CreatedCorpus, Tally):
    reading: ReadReport | None = Field(description="For a file, what the reader decided and skipped.")


@router.post(
    "",
    status_code=202,
    response_model=Addition,
    responses={200: DRY_RUN, 201: {"model": Addition, "description": "Stored; there is no model."}, 202: ACCEPTED},
    openapi_extra=json_or_file(AdditionJson, AdditionFile),
)
async def add_documents(
    corpus_id: str, request: Request, database: Store, workspace: Workspace, wake: Wake, reply: Once, limits: Limited
) -> Response:
    """Adds documents, or replaces those with the same id, and starts a job in which the current model assigns them."""
    response = await with_body(request, lambda body: _add(database, workspace, corpus_id, body, reply, limits))
    wake()
    return response


def _add(
    database: Database, workspace: int, corpus_id: str, body: bytes | FormData, reply: Reply, limits: Limits
) -> Response:
    with database.read() as connection:
        earlier = found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id).reading
        limits.check_queue(connection, workspace)
    submission = read_submission(body, AdditionJson, AdditionFile, earlier and ReadReport.model_validate(earlier))
    with intake.checked(submission, limits) as checked:
        # Before the lock, since a file is often the whole corpus again, and SQLite has one writer.
        with database.read() as connection:
            corpus = found(corpora.find(connection, workspace, corpus_id), "corpus", corpus_id)
            _, survey = _survey(connection, corpus, checked, limits)
        if submission.options.dry_run:
            return DryRun.response(survey.changes, submission.reading, checked.first)
        # One transaction, so that an addition is stored whole or not at all.
        with database.write() as connection:
            corpus = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id)
            layout, survey = _survey(connection, corpus, checked, limits, survey)
            _store(connection, corpus, checked, survey, layout, corpus.reading or submission.reading)
            model = models.current(connection, corpus.key)
            job = model and read_job(connection, workspace, models.queue_assignment(connection, model))
            changed = Corpus.model_validate(corpora.find_by_key(connection, workspace, corpus.key))
            addition = Addition(**vars(survey.changes), corpus=changed, job=job, reading=submission.reading)
            response = send_stored(reply, connection, corpus.key, addition)
    database.note_new_rows(t.documents, survey.changes.added)
    return response


def _survey(
    connection: Connection, corpus: Row, checked: Intake, limits: Limits, survey: Survey | None = None
) -> tuple[Layout, Survey]:
    """What the corpus would become; raises if it may not. An earlier `survey` serves if it still holds."""
    layout = checked.join(corpus, changes.embedding_length(connection, corpus))
    if survey is None or survey.version != corpus.version:
        survey = changes.survey(connection, corpus, checked.as_sent())
    limits.check_documents(corpus.document_count + survey.changes.added)
    return layout, survey


def _store(connection: Connection, corpus: Row, checked: Intake, survey: Survey, layout: Layout, reading: Any) -> None:
    batches = checked.batches(lambda ids: documents.with_ids(connection, corpus.key, ids))
    changes.add_or_replace(connection, corpus, batches, survey, distinct_words)
    if checked.count and checked.layout["has_vectors"] and not layout["has_vectors"]:
        layout["has_vectors"] = changes.all_have_embeddings(connection, corpus.key)
    changes.set_layout(connection, corpus.key, layout, reading, checked.next_generated_id)


# Not by path: an HTTP client would turn the id ".." into the corpus's own address.
@router.delete("", status_code=204)
def delete_documents(
    corpus_id: str,
    id: Annotated[list[str], Query(min_length=1, max_length=_MOST_DELETED, description="Repeat it for several.")],
    database: Store,
    workspace: Workspace,
) -> None:
    """Deletes documents from the corpus and from all of its models' answers: all that are named, or none."""
    with database.write() as connection:
        corpus = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id)
        stored = documents.with_ids(connection, corpus.key, id)
        rows = [found(stored.get(name), "document", name) for name in dict.fromkeys(id)]
        changes.remove(connection, corpus, rows, distinct_words)
    database.erase_deleted()
    memory.forget()
