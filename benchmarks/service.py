"""Shoal as its users meet it: through HTTP, on a running service."""

import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import quote

from benchmarks.measures import Run, error_ratio, measured
from tests.harness.corpora import subject_documents
from tests.harness.servers import running_postgres, running_redis
from tests.harness.service import Service, checked

_NEIGHBOUR_QUERIES = 500


@contextmanager
def warm_service(with_celery: bool) -> Iterator[Service]:
    """One tiny job has run, so the worker has imported torch and has the encoder."""
    with ExitStack() as stack:
        settings = {}
        if with_celery:
            settings["database_url"] = stack.enter_context(running_postgres()).new_database()
            settings["broker_url"] = stack.enter_context(running_redis())
        service = stack.enter_context(Service(Path(stack.enter_context(tempfile.TemporaryDirectory())), **settings))
        service.patience = 3600
        settle(service)
        yield service


def settle(service: Service) -> None:
    """Empties the service, and waits for the new training process that follows a large job."""
    service.train(subject_documents(9), k=3)
    service.clear()


def timed_job(service: Service, documents: list[dict[str, Any]], **options: Any) -> Run:
    """From the first byte of a JSON Lines upload until the job is seen to have succeeded."""
    content = "".join(json.dumps({name: each[name] for name in ("id", "text", "label")}) + "\n" for each in documents)
    upload = {"files": {"file": ("corpus.jsonl", content.encode())}, "data": options}
    with measured(lambda: [service.trainer()]) as run:
        job = service.finished(checked(service.http.post("/corpora", **upload))["job"])
    if job["error"]:
        raise SystemExit(job["error"]["detail"])
    return run


def run_service(service: Service, documents: list[dict[str, Any]], **options: Any) -> Run:
    run = timed_job(service, documents, **options)
    rows = [json.loads(line) for line in service.http.get("/export").content.splitlines()]
    labels, clusters, confidences = ([row[name] for row in rows] for name in ("label", "cluster", "confidence"))
    run.score(labels, clusters)
    run.scores["confidence"] = mean(each or 0 for each in confidences)
    run.scores["error ratio"] = error_ratio(labels, clusters, confidences)
    label_of = {row["id"]: row["label"] for row in rows}
    run.scores["neighbours"] = mean(
        label_of[item["document_id"]] == label_of[query]
        for query in random.Random(0).sample(list(label_of), min(_NEIGHBOUR_QUERIES, len(rows)))
        for item in service.get(f"/similar/{quote(query)}")["items"]
    )
    settle(service)
    return run
