"""Daily work through HTTP: how stable a retraining is, and what emerges."""

import argparse
import random
from typing import Any

from benchmarks.service import settle, warm_service
from tests.harness.corpora import LABELLED, read_labelled
from tests.harness.service import Service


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


def main() -> None:
    parts = {"stability": stability, "emerging": emerging}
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
