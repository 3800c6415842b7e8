"""An assignment job: the corpus's current model places the documents that it has not seen."""

from collections.abc import Sequence

from models.algorithms.task import Progress
from models.fitted.fit import Fit
from models.fitted.saved import load_fit
from store import corpora, fits, jobs, models
from store import tables as t
from store.batches import in_batches, position_of
from store.database import Database, Row
from store.records import Claim
from worker.inputs import Inputs
from worker.rows import new_assignments

_DOCUMENTS_AT_ONCE = 5000


def run(database: Database, claim: Claim, progress: Progress) -> None:
    """Goes on until it has done the fit that is current at its end."""
    done: Row | None = None
    while True:
        with database.write() as connection:
            job, corpus = corpora.lock_for(connection, claim)
            model = models.current(connection, corpus.key)
            if model is None:
                return jobs.succeed(connection, claim, None, job.options, [])
            if done and done.fit_key == model.fit_key:
                return jobs.succeed(connection, claim, model.id, model.options, [])
        _assign(database, claim, model, corpus.next_position, progress)
        done = model


def _assign(database: Database, claim: Claim, model: Row, end: int, progress: Progress) -> None:
    """Each batch is seen as soon as it is written, and is not done again by a later attempt."""

    def unseen(last: Row | None, limit: int) -> Sequence[Row]:
        with database.read() as connection:
            with_vectors = model.options["encoder"] == "provided"
            return models.documents_of(connection, model).unseen(position_of(last), limit, with_vectors)

    fit, count = None, 0
    for rows in in_batches(unseen, _DOCUMENTS_AT_ONCE):
        if not (fit := fit or _fit_of(database, model)):
            break
        progress("assign", min(rows[0].position, end) / end)
        inputs = Inputs.of(rows)
        assigned = new_assignments(fit.predict(inputs.texts, inputs.vectors), inputs.versions)
        with database.write() as connection:
            corpora.lock_for(connection, claim)
            if not (current := models.current(connection, model.corpus_key)) or current.fit_key != model.fit_key:
                break
            fits.extend(connection, model.fit_key, assigned)
        count += len(rows)
    database.note_new_rows(t.assignments, count)


def _fit_of(database: Database, model: Row) -> Fit | None:
    """None once it has been deleted."""
    with database.read() as connection:
        saved = fits.saved_form(connection, model.fit_key)
    return load_fit(saved) if saved else None
