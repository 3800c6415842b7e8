"""How models do on texts that they were not trained on."""

import random
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.measures import Run
from benchmarks.service import settle, timed_job
from tests.harness.corpora import read_labelled
from tests.harness.service import Service

_HELD_OUT_SHARE = 0.2


def held_out(service: Service, corpus: Path, seed: int) -> dict[str, float]:
    """Scores new texts of known classes, on the corpus's own split if it has one; then hides a fifth of the classes."""
    documents, draw = read_labelled(corpus), random.Random(seed)
    is_new = [each["split"] == "test" if "split" in each else draw.random() < _HELD_OUT_SHARE for each in documents]
    old, new = ([each for each, flag in zip(documents, is_new, strict=True) if flag == side] for side in (False, True))
    classes = sorted({each["label"] for each in documents})

    timed_job(service, old, k=len(classes), seed=seed)
    run = Run()
    run.score([each["label"] for each in new], [item["cluster"] for item in _predict(service, new)])
    figures = {"ACC, trained": service.get("/models")["items"][0]["metrics"]["acc"], "ACC, new": run.scores["acc"]}
    settle(service)

    hidden = set(draw.sample(classes, max(1, round(_HELD_OUT_SHARE * len(classes)))))
    timed_job(service, [each for each in old if each["label"] not in hidden], k=len(classes) - len(hidden), seed=seed)
    known, unknown = (
        [each for each in new if each["label"] not in hidden],
        [each for each in documents if each["label"] in hidden],
    )
    for name, texts in ("known", known), ("hidden", unknown):
        figures[f"unfit, {name} classes"] = mean(not item["fits"] for item in _predict(service, texts))
    settle(service)
    return figures


def _predict(service: Service, documents: list[dict[str, Any]]) -> list[dict[str, Any]]:
    batches = ([each["text"] for each in documents[start : start + 5000]] for start in range(0, len(documents), 5000))
    return [item for texts in batches for item in service.post("/predict", {"texts": texts})["items"]]
