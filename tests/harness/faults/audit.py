"""Holds a deployment to the job promise. Each check yields the breaches that it finds."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import httpx
from sqlalchemy import func, select, update

from store import tables as t
from store.database import OUTAGES
from store.jobs import MOST_FAILURES, UNFINISHED
from tests.harness.faults.client import ADDED, UPLOADED

FROM_FAULTS = "worker_lost", "database_unavailable", "out_of_memory"
REFUSED_SPLITS = "cannot_split", "cluster_not_found", "model_not_current"


def partial_corpora(deployment):
    """At any moment. It passes where the API or the database is down."""
    with suppress(httpx.TransportError, *OUTAGES):
        response = deployment.http.get("/corpora", params={"limit": 5}, timeout=2)
        shown = {each["id"]: each["document_count"] for each in response.json().get("items", [])}
        sizes = select(t.corpora.c.id, func.count()).join(t.documents).group_by(t.corpora.c.id)
        stored = _all(deployment, sizes.where(t.corpora.c.id.in_(shown), t.corpora.c.state == "ready"))
        for corpus, size in [*shown.items(), *stored]:
            if size < UPLOADED or (size - UPLOADED) % ADDED:
                yield f"{corpus} was seen with {size} documents"


def unfinished_jobs(deployment):
    with suppress(*OUTAGES):
        return [row.id for row in _all(deployment, select(t.jobs.c.id).where(t.jobs.c.status.in_(UNFINISHED)))]
    return ["those in a database that is down"]


def documents(deployment, ledger):
    shown = {corpus["id"]: corpus["document_count"] for corpus in deployment.all_pages("/corpora", limit=1000)}
    for corpus in shown.keys() ^ (ledger.texts.keys() - ledger.deleted):
        yield f"{corpus} should not be there" if corpus in shown else f"{corpus} is lost"
    for corpus in shown.keys() & ledger.texts.keys():
        own = select(t.documents.c.text).join(t.corpora).where(t.corpora.c.id == corpus)
        texts, accepted = [row.text for row in _all(deployment, own)], ledger.texts[corpus]
        if sorted(texts) != sorted(accepted) or shown[corpus] != len(accepted):
            yield f"{corpus} counts {shown[corpus]} and holds {len(texts)} documents, for {len(accepted)} accepted"


def endings(jobs, ledger):
    accepted = {job for job, (corpus, _) in ledger.jobs.items() if corpus not in ledger.deleted}
    yield from (f"{job} is lost" for job in accepted - {job["id"] for job in jobs})
    for job in jobs:
        code = job["error"] and job["error"]["code"]
        is_fair = (code in FROM_FAULTS and job["failures"] == MOST_FAILURES) or code in (None, *REFUSED_SPLITS)
        if job["id"] not in accepted and job["kind"] != "assign":
            yield f"Nobody asked for {job['id']}"
        if not (job["finished_at"] and is_fair) or (job["status"] == "cancelled") != (job["id"] in ledger.cancelled):
            yield f"{job['id']} is {job['status']}, with {job['failures']} failures and the error {code}"


def results(deployment, jobs, ledger):
    """Each model is the one result of a job or an edit."""
    owed = Counter(job["model_id"] for job in jobs if job["status"] == "succeeded" and job["kind"] != "assign")
    owed += Counter(model for model, corpus in ledger.renamed.items() if corpus not in ledger.deleted)
    there = Counter(model["id"] for model in deployment.all_pages("/models", limit=1000))
    yield from (f"{model} is missing" for model in owed - there)
    yield from (f"{model} is nobody's result" for model in there - owed)


def whole_models(deployment, jobs, ledger):
    due = {}
    for job in jobs:
        if job["model_id"] and job["id"] in ledger.jobs:
            due.setdefault(job["model_id"], set()).update(ledger.jobs[job["id"]][1])
    interrupted = {job["corpus_id"] for job in jobs if job["kind"] == "assign" and job["status"] != "succeeded"}
    for corpus in deployment.all_pages("/corpora", limit=1000):
        if corpus["model_id"] and corpus["id"] not in interrupted:
            due.setdefault(corpus["model_id"], set()).update(ledger.texts.get(corpus["id"], ()))
    for model, texts in due.items():
        rows = [row for row in deployment.exported(model=model).values() if row["cluster"] is not None]
        predicted = deployment.post("/predict", {"texts": [row["text"] for row in rows]}, model=model)["items"]
        if missing := texts - {row["text"] for row in rows}:
            yield f"{model} has not assigned {len(missing)} documents"
        if [row["cluster"] for row in rows] != [each["cluster"] for each in predicted]:
            yield f"{model} predicts other clusters than it stores"


def leftovers(deployment):
    """Waits for the service's own sweepers."""
    unseen = t.corpora.c.state != "ready"
    kinds = {
        "unseen corpora": select(t.corpora.c.key).where(unseen),
        "fits without a model": select(t.fits.c.key).where(t.fits.c.key.not_in(select(t.models.c.fit_key))),
        "checkpoints": select(t.checkpoint_chunks.c.job_key),
    }

    def are_collected(rows):
        # As if the minutes for which a silent upload is spared were over.
        with deployment.database.write() as connection:
            connection.execute(update(t.corpora).where(unseen).values(touched_at=t.now() - timedelta(hours=1)))
        return not _all(deployment, rows)

    for kind, rows in kinds.items():
        yield from eventually(deployment, lambda rows=rows: are_collected(rows), f"{kind} to be collected")


def orphans(deployment):
    """Stops the service."""
    deployment.stop()
    yield from eventually(deployment, lambda: not deployment.traps.living_processes(), "every process to end")


def eventually(deployment, condition, what):
    try:
        deployment.wait(condition, what, 0.2)
    except TimeoutError as error:
        yield str(error)


def _all(deployment, rows):
    with deployment.database.read() as connection:
        return connection.execute(rows).all()
