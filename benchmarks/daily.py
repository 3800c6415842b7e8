"""Daily work through HTTP: how stable a retraining is, what emerges, and how long each step takes on a large corpus."""

import argparse
import random
from collections.abc import Callable
from typing import Any

import psutil

from benchmarks.measures import measured
from benchmarks.service import settle, warm_service
from benchmarks.tickets import as_export, spliced
from tests.harness.corpora import LABELLED, read_labelled
from tests.harness.service import Service, checked


def corpus(name: str) -> list[dict[str, Any]]:
    documents = read_labelled(LABELLED / f"{name}.jsonl.xz")
    return [{field: each[field] for field in ("id", "text", "label")} for each in documents]


def stability(service: Service, seeds: int) -> None:
    documents = corpus("20ng")
    print("| k | seed | keep their id | k before, after | ACC before, after |\n|---|---|---|---|---|")
    for k in 20, "auto":
        for seed in range(seeds):
            shuffled, cut = random.Random(seed).sample(documents, len(documents)), int(0.8 * len(documents))
            first = service.train(shuffled[:cut], k=k, seed=seed)
            before = service.exported()
            service.add(first["corpus_id"], shuffled[cut:])
            second, after = service.retrain(first["corpus_id"], k=k, seed=seed), service.exported()
            kept = sum(row["cluster"] == after[name]["cluster"] for name, row in before.items()) / cut
            old, new = (service.get(f"/models/{job['model_id']}") for job in (first, second))
            accuracies = f"{old['metrics']['acc']:.3f}, {new['metrics']['acc']:.3f}"
            print(f"| {k} | {seed} | {kept:.3f} | {old['k']}, {new['k']} | {accuracies} |", flush=True)
            settle(service)


def emerging(service: Service, _: int) -> None:
    """A fifth of the known classes is added first, and then the class that was held out."""
    documents = corpus("bbc")
    print("| held out | groups from known classes | groups | found | purity |\n|---|---|---|---|---|")
    for label in sorted({each["label"] for each in documents}):
        hidden = [each for each in documents if each["label"] == label]
        known, ids = [each for each in documents if each["label"] != label], {each["id"] for each in hidden}
        corpus_id = service.train(known[len(known) // 5 :], k=4)["corpus_id"]
        service.add(corpus_id, known[: len(known) // 5])
        false_alarms = len(service.get("/emerging")["groups"])
        service.add(corpus_id, hidden)
        groups = service.get("/emerging")["groups"]
        members = {name for group in groups for name in group["document_ids"]}
        found, purity = len(members & ids) / len(ids), len(members & ids) / max(len(members), 1)
        print(f"| {label} | {false_alarms} | {len(groups)} | {found:.3f} | {purity:.3f} |", flush=True)
        service.clear()


def times(service: Service, _: int) -> None:
    documents = list(spliced(corpus("reddit"), 201_000))
    first, next_day, whole = as_export(documents[:200_000]), as_export(documents[200_000:]), as_export(documents)
    print("| 200,000 rows | seconds | API's peak MB |\n|---|---|---|")

    def timed(name: str, step: Callable[[], Any]) -> Any:
        with measured(lambda: [psutil.Process(service.api.pid)]) as run:
            outcome = step()
        print(f"| {name} | {run.seconds:.2f} | {run.peak_bytes / 1e6:.0f} |", flush=True)
        return outcome

    def upload(path: str, files: Any, **fields: Any) -> Any:
        return checked(service.http.post(path, files=files, data=fields))

    def get(path: str) -> None:
        timed(f"`GET {path}`", lambda: service.http.get(path).raise_for_status())

    corpus_id = timed("store the CSV", lambda: upload("/corpora", first, train=False))["corpus"]["id"]
    additions = f"/corpora/{corpus_id}/documents"
    timed("train, k = 20", lambda: service.retrain(corpus_id, k=20))
    timed("add 1,000 and assign them", lambda: service.succeeded(upload(additions, next_day)["job"]))
    timed("send all rows again", lambda: service.succeeded(upload(additions, whole)["job"]))
    for format in "csv", "jsonl", "xlsx", "parquet":
        get(f"/export?format={format}")
    for path in "clusters", "similar/7", "similar/7?where=status=open", "documents?q=zanzibarish", "trends?by=product":
        get(f"/{path}")
    for path in "hierarchy", "map", "emerging", "duplicates":
        get(f"/{path}")
    timed("merge", lambda: service.post("/edits/merge", {"clusters": [1, 2]}))
    timed("split", lambda: service.succeeded(service.post("/edits/split", {"cluster": 0})))
    timed("delete a document", lambda: service.http.delete(f"{additions}?id=7").raise_for_status())
    timed("retrain", lambda: service.retrain(corpus_id))
    get("/diff")
    service.clear()


def main() -> None:
    parts = {"times": times, "stability": stability, "emerging": emerging}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--celery", action="store_true", help="use Postgres, Redis and a Celery worker")
    arguments = parser.parse_args()
    with warm_service(arguments.celery) as service:
        for name in arguments.parts:
            parts[name](service, arguments.seeds)


if __name__ == "__main__":
    main()
