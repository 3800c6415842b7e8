"""A careful user: it repeats each request under one Idempotency-Key until it has an answer, and notes what it was."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count

import httpx

from tests.harness.corpora import subject_texts

UPLOADED, ADDED = 30, 12
ACTIONS = {"upload": 4, "add": 6, "retrain": 4, "rename": 2, "split": 2, "cancel": 1, "delete": 0.5}
_REFUSALS = "corpus_not_found", "job_not_found", "no_model", "cluster_not_found", "k_too_large", "job_finished"


@dataclass
class Ledger:
    """What the service has accepted."""

    texts: dict = field(default_factory=dict)
    """By corpus."""
    jobs: dict = field(default_factory=dict)
    """For each, its corpus and the texts that its model has to assign."""
    renamed: dict = field(default_factory=dict)
    """The corpus of each model that an edit made."""
    cancelled: set = field(default_factory=set)
    deleted: set = field(default_factory=set)
    wrong_answers: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)


class Client:
    def __init__(self, deployment, ledger, seed, neural_share):
        self._http, self._ledger, self._seed, self._neural_share = deployment.http, ledger, seed, neural_share
        # Short at first, so that a retry meets a first request that is still alive.
        self._first_timeout = deployment.settings["lease_seconds"]
        self._threads, self._requests = ThreadPoolExecutor(3), []
        self._numbers, self._closing = count(), threading.Event()

    def begin(self, action=None):
        """In the background. With no `action`, it draws one."""
        key = f"r{next(self._numbers)}"
        draw = random.Random(f"{self._seed} {key}")
        action = action or draw.choices(list(ACTIONS), list(ACTIONS.values()))[0]
        self._requests.append(self._threads.submit(self._act, action, key, draw))

    @property
    def is_idle(self):
        self._requests = [request for request in self._requests if not request.done() or request.result()]
        return not self._requests

    def close(self):
        self._closing.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _act(self, action, key, draw):
        corpora = [corpus for corpus in list(self._ledger.texts) if corpus not in self._ledger.deleted]
        action = action if corpora else "upload"
        # A recent corpus is likely to have a job at work on it.
        if getattr(self, f"_{action}")(key, draw, corpora and draw.choice(corpora[-4:])):
            self._ledger.counts[action] += 1

    def _upload(self, key, draw, _):
        texts, options = _texts(key, UPLOADED), self._options(draw)
        body = {"json": {"documents": texts, **options}}
        if "params" not in options and draw.random() < 0.5:
            body = {"files": {"file": ("corpus.csv", "\n".join(["text", *texts]).encode())}, "data": options}
        if answer := self._ask(key, "POST", "/corpora", **body):
            self._ledger.texts[answer["corpus"]["id"]] = list(texts)
            self._note(answer["job"], texts)
        return answer

    def _add(self, key, _, corpus):
        """Without ids, so that an addition that is stored twice shows."""
        texts = _texts(key, ADDED)
        if answer := self._ask(key, "POST", f"/corpora/{corpus}/documents", json={"documents": texts}):
            self._ledger.texts[corpus] += texts
            self._note(answer["job"], texts)
        return answer

    def _retrain(self, key, draw, corpus):
        texts = list(self._ledger.texts[corpus])
        return self._note(self._ask(key, "POST", f"/corpora/{corpus}/jobs", json=self._options(draw)), texts)

    def _split(self, key, _, corpus):
        job = self._ask(key, "POST", f"/edits/split?corpus={corpus}", json={"cluster": 0})
        return self._note(job, self._ledger.texts[corpus][:UPLOADED])

    def _rename(self, key, _, corpus):
        if model := self._ask(key, "POST", f"/edits/rename?corpus={corpus}", json={"cluster": 0, "name": key}):
            self._ledger.renamed[model["id"]] = corpus
        return model

    def _cancel(self, key, *_):
        job = [*self._ledger.jobs][-1:]
        if answer := job and self._ask(key, "POST", f"/jobs/{job[0]}/cancel"):
            self._ledger.cancelled.add(answer["id"])
        return answer

    def _delete(self, key, _, corpus):
        self._ledger.deleted.add(corpus)
        return self._ask(key, "DELETE", f"/corpora/{corpus}")

    def _options(self, draw):
        neural = {"algorithm": "nvtc", "params": {"steps": 20}}
        algorithm = neural if draw.random() < self._neural_share else {"algorithm": "mixture"}
        return {"k": 3, "encoder": "none", **algorithm}

    def _note(self, job, texts):
        if job:
            self._ledger.jobs[job["id"]] = job["corpus_id"], texts
        return job

    def _ask(self, key, method, path, **body):
        """None if it was refused."""
        timeout = self._first_timeout
        while not self._closing.is_set():
            try:
                response = self._http.request(method, path, headers={"Idempotency-Key": key}, timeout=timeout, **body)
            except httpx.TransportError as error:
                timeout *= 2 if isinstance(error, httpx.TimeoutException) else 1
            else:
                if response.is_success:
                    self._ledger.counts["replayed"] += "Idempotent-Replayed" in response.headers
                    return response.json() if response.content else True
                if response.status_code != 503:
                    if response.json()["code"] not in _REFUSALS:
                        self._ledger.wrong_answers.append(f"{method} {path}: {response.text}")
                    return None
            self._closing.wait(0.25)
        return None


def _texts(key, size):
    return [f"{text} {key}n{row}" for row, text in enumerate(subject_texts(size, key)[0])]
