"""The time of every route that reads results."""

import random
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks.service import settle, timed_job
from benchmarks.tickets import spliced
from tests.harness.service import Service


def time_routes(service: Service, documents: list[dict[str, Any]], size: int) -> dict[str, float]:
    """Milliseconds, on a corpus of `size` documents, each spliced from two of one class."""
    draw, corpus = random.Random(0), list(spliced(documents, size))
    texts, k = [each["text"] for each in corpus], min(len({each["label"] for each in documents}), 20)
    figures = {"upload to succeeded": 1000 * timed_job(service, corpus, k=k).seconds}

    def get(path: str) -> Callable[[], Any]:
        return lambda: service.http.get(path.format(doc=draw.randrange(size)))

    def post(path: str, body: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: service.http.post(path, json=body())

    paths = "/clusters/{doc}", "/embeddings/{doc}", "/similar/{doc}", "/clusters", "/topics", "/documents?cluster=0"
    quick = {f"GET {path}": get(path) for path in paths}
    quick["POST /similar"] = post("/similar", lambda: {"text": draw.choice(texts)})
    quick["POST /predict, 1 text"] = post("/predict", lambda: {"texts": draw.choices(texts)})
    slow = {
        f"GET {path}": get(path) for path in ("/embeddings?format=npy", "/export?format=csv", "/export?format=jsonl")
    }
    slow["POST /predict, 1,000 texts"] = post("/predict", lambda: {"texts": draw.choices(texts, k=1000)})
    for requests, repeats in (quick, 51), (slow, 3):
        figures |= {name: median(_milliseconds(request) for _ in range(repeats)) for name, request in requests.items()}
    settle(service)
    return figures


def _milliseconds(request: Callable[[], Any]) -> float:
    start = time.perf_counter()
    request().raise_for_status()
    return 1000 * (time.perf_counter() - start)
