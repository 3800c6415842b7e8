"""Milliseconds through HTTP. A read shows the first request after a deletion, which empties the API's memory, and the
median of up to 51 later ones. The others are timed once. Look-ups a second are by 8 clients on the same cores."""

import io
import random
from collections.abc import Callable, Iterator
from itertools import count
from statistics import median
from typing import Any
from zipfile import ZipFile

from benchmarks.load import look_up
from benchmarks.measures import timed
from benchmarks.tickets import as_export
from benchmarks.times.trial import Trial, added_to, figure
from tests.harness.service import checked

Rows = Iterator[tuple[str, str]]
_MOST_REPEATS, _REPEATING_SECONDS, _LOAD_SECONDS = 51, 0.3, 1.5
_READS = (
    *("/clusters/{document_id}", "/embeddings/{document_id}", "/similar/{document_id}"),
    *("/similar/{document_id}?where=status=open", "/clusters", "/topics", "/topics?by=dimension"),
    *("/documents", "/documents?cluster=0", "/documents?q=zanzibarish", "/embeddings", "/embeddings?format=parquet"),
    *("/map", "/hierarchy", "/trends", "/trends?by=product", "/emerging", "/duplicates", "/confusion"),
    *("/diff?from={model_id}", "/corpora", "/corpora/{corpus_id}", "/jobs", "/jobs/{job_id}", "/models"),
    *("/models/{model_id}", "/comparisons", "/comparisons/{comparison_id}", "/algorithms", "/health", "/metrics"),
)


def measure(trial: Trial) -> Rows:
    """Starts and ends on a service without a corpus."""
    trial.service.clear()
    routes = _Routes(trial)
    changes = routes.training, routes.additions, routes.edits, routes.cancellations
    for step in *changes, routes.reads, routes.files, routes.removals:
        yield from step()
    paths = trial.service.get("/openapi.json")["paths"]
    if missing := {f"{method.upper()} {path}" for path in paths for method in paths[path]} - routes.called:
        raise SystemExit(f"No time is taken of: {', '.join(sorted(missing))}.")


class _Routes:
    """A route is named as in the OpenAPI document, and its path is filled in from `ids`."""

    def __init__(self, trial: Trial) -> None:
        self.called: set[str] = set()
        self._trial, self._service, self._draw = trial, trial.service, random.Random(0)
        self._ids: dict[str, str] = {}
        self._answer: Any = None
        # Deletions take the first documents, and look-ups the later half.
        self._deleted, self._kept = count(), range(trial.size // 2, trial.size)

    def training(self) -> Rows:
        yield "`POST /corpora`, dry run", _milliseconds(timed(lambda: self._trial.upload(dry_run=True))[0])
        seconds, made = timed(self._trial.upload)
        yield "`POST /corpora`", _milliseconds(seconds)
        more, job = timed(lambda: self._service.succeeded(made["job"]))
        yield "… until its job has succeeded", _milliseconds(seconds + more)
        self._ids |= {"corpus_id": job["corpus_id"], "job_id": job["id"], "model_id": job["model_id"]}
        self._trial.warm_up()
        options = {"k": self._trial.K, "encoder": "none", "start": "current"}
        yield from self._with_job("POST /corpora/{corpus_id}/jobs", "retraining", json=options)
        self._trial.warm_up()

    def additions(self) -> Rows:
        route, documents, size = "POST /corpora/{corpus_id}/documents", self._trial.documents, self._trial.size
        new = as_export(documents[size : size + added_to(size)])
        yield self._once(route, "up to 1,000 new rows, dry run", files=new, data={"dry_run": True})
        yield from self._with_job(route, "addition", files=new)
        yield self._once(route, "all rows again", files=self._trial.file)
        self._service.succeeded(self._answer.json()["job"])

    def edits(self) -> Rows:
        yield self._once("POST /edits/rename", json={"cluster": 0, "name": "Refunds"})
        yield self._once("POST /edits/merge", json={"clusters": [1, 2]})
        yield self._once("POST /edits/move", json={"document_ids": [str(self._kept[0])], "cluster": 0})
        yield self._once("POST /edits/undo")
        current = self._answer.json()["id"]
        yield from self._with_job("POST /edits/split", "split", json={"cluster": 0})
        yield self._once("PATCH /corpora/{corpus_id}", "an earlier model", json={"model_id": current})

    def cancellations(self) -> Rows:
        yield self._once("POST /corpora/{corpus_id}/comparisons", json={"algorithms": ["lda", "nvtc"]})
        self._ids["comparison_id"] = self._answer.json()["id"]
        self._ids["job_id"] = self._service.get("/jobs", status="queued")["items"][0]["id"]
        yield self._once("POST /jobs/{job_id}/cancel")
        yield self._once("POST /comparisons/{comparison_id}/cancel")
        self._trial.warm_up()

    def reads(self) -> Rows:
        def texts(how_many: int) -> list[str]:
            return [each["text"] for each in self._draw.choices(self._trial.documents, k=how_many)]

        yield self._once("DELETE /corpora/{corpus_id}/documents", params={"id": next(self._deleted)})
        for path in _READS:
            yield f"`GET {path}`", self._first_and_later(f"GET {path}")
        yield "`POST /similar`", self._first_and_later("POST /similar", lambda: {"text": texts(1)[0]})
        yield "`POST /predict`, one text", self._first_and_later("POST /predict", lambda: {"texts": texts(1)})
        batch = self._median("POST /predict", lambda: {"texts": texts(1000)})
        yield "`POST /predict`, **texts a second** in batches of 1,000", figure(1000 / batch)
        statuses = look_up(self._service.settings["port"], self._ids["corpus_id"], self._kept, 8, _LOAD_SECONDS)[:, 2]
        yield "`GET /clusters/{document_id}`, **requests a second**", figure((statuses == 200).sum() / _LOAD_SECONDS)

    def files(self) -> Rows:
        for format in "csv", "jsonl", "xlsx", "parquet":
            yield self._once(f"GET /export?format={format}")
            yield self._sent(f"`POST /corpora`, that {format} file", f"export.{format}", self._answer.content)
        with ZipFile(packed := io.BytesIO(), "w") as archive:
            for document in self._trial.documents[: self._trial.size]:
                archive.writestr(f"{document['id']}.txt", document["text"])
        yield self._sent("`POST /corpora`, a zip of texts", "texts.zip", packed.getvalue())

    def removals(self) -> Rows:
        for route in "/comparisons/{comparison_id}", "/models/{model_id}", "/corpora/{corpus_id}":
            yield self._once(f"DELETE {route}")

    def _sent(self, row: str, name: str, content: bytes) -> tuple[str, str]:
        seconds = self._seconds("POST /corpora", files={"file": (name, content)}, data={"train": False})
        self._service.http.delete(f"/corpora/{self._answer.json()['corpus']['id']}").raise_for_status()
        return row, _milliseconds(seconds)

    def _with_job(self, route: str, kind: str, **request: Any) -> Rows:
        seconds = self._seconds(route, **request)
        yield f"`{route}`", _milliseconds(seconds)
        answer = checked(self._answer)
        more, _ = timed(lambda: self._service.succeeded(answer.get("job", answer)))
        yield f"… until the {kind} has succeeded", _milliseconds(seconds + more)

    def _once(self, route: str, note: str = "", **request: Any) -> tuple[str, str]:
        return f"`{route}`" + f", {note}" * bool(note), _milliseconds(self._seconds(route, **request))

    def _first_and_later(self, route: str, body: Callable[[], Any] = lambda: None) -> str:
        self._seconds("DELETE /corpora/{corpus_id}/documents", params={"id": next(self._deleted)})
        return f"{_milliseconds(self._seconds(route, json=body()))} / {_milliseconds(self._median(route, body))}"

    def _median(self, route: str, body: Callable[[], Any]) -> float:
        times: list[float] = []
        while len(times) < _MOST_REPEATS and sum(times) < _REPEATING_SECONDS:
            times.append(self._seconds(route, json=body()))
        return median(times)

    def _seconds(self, route: str, **request: Any) -> float:
        self.called.add(route.partition("?")[0])
        method, path = route.format(document_id=self._draw.choice(self._kept), **self._ids).split()
        seconds, self._answer = timed(lambda: self._service.http.request(method, path, **request))
        assert self._answer.is_success, f"{route}: {self._answer.text}"
        return seconds


def _milliseconds(seconds: float) -> str:
    return figure(1000 * seconds)
