"""Seconds from queueing a job on the stored corpus until it has succeeded, once each, with default params."""

from collections.abc import Iterator
from datetime import datetime

from benchmarks.times.trial import Trial, figure


def measure(trial: Trial) -> Iterator[tuple[str, str]]:
    corpus_id = trial.stored(train=False)
    for algorithm in trial.service.get("/algorithms")["items"]:
        trial.warm_up()
        yield f"`{algorithm['name']}`", _seconds(trial, corpus_id, algorithm["name"])


def _seconds(trial: Trial, corpus_id: str, algorithm: str) -> str:
    options = {"algorithm": algorithm, "k": trial.K, "encoder": "none", "start": "fresh", "activate": False}
    job = trial.service.post(f"/corpora/{corpus_id}/jobs", options)
    try:
        job = trial.outcome(job, trial.patience)
    except TimeoutError:
        trial.service.http.post(f"/jobs/{job['id']}/cancel")
        return f"over {trial.patience:.0f}"
    if job["error"]:
        return job["error"]["code"]
    start, end = (datetime.fromisoformat(job[name]) for name in ("created_at", "finished_at"))
    return figure((end - start).total_seconds())
