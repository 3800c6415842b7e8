"""One training on one corpus, stored under everything that decides its result."""

import hashlib
import json
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from models.metrics import agreement
from models.options import MOST_CLUSTERS, TrainingOptions
from models.training import train
from tests.harness.corpora import read_labelled

_DRAWN_DOCUMENTS = 3000
_TOPIC_WORDS = 10


@dataclass(frozen=True)
class Corpus:
    path: Path
    digest: str
    documents: int
    classes: int

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        texts, labels = _texts_and_labels(path, digest)
        if not 2 <= len(set(labels)) <= MOST_CLUSTERS // 2:
            raise SystemExit(f"{path} needs two classes or more, and at most {MOST_CLUSTERS // 2}.")
        return cls(path, digest, len(texts), len(set(labels)))

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]


@dataclass(frozen=True)
class Run:
    corpus: Corpus
    options: TrainingOptions

    @property
    def name(self) -> str:
        digest = hashlib.sha256((self.corpus.digest + self.options.model_dump_json()).encode()).hexdigest()
        return f"{self.corpus.name}-{self.options.algorithm}-{digest[:12]}"


@dataclass(frozen=True)
class Results:
    """A folder with a JSON file for each finished run, and beside it some of its embeddings."""

    folder: Path

    def has(self, run: Run) -> bool:
        return (self.folder / f"{run.name}.json").exists()

    def record(self, run: Run) -> dict[str, Any]:
        return json.loads((self.folder / f"{run.name}.json").read_text(encoding="utf-8"))

    def records(self, runs: list[Run]) -> list[dict[str, Any]]:
        return [self.record(run) for run in runs if self.has(run)]

    def sample(self, run: Run) -> dict[str, np.ndarray]:
        with np.load(self.folder / f"{run.name}.npz") as arrays:
            return dict(arrays)

    def add(self, run: Run) -> Run:
        texts, labels = _texts_and_labels(run.corpus.path, run.corpus.digest)
        start = time.process_time()
        training = train(texts, run.options)
        seconds, clusters = time.process_time() - start, training.assignments.component
        record = {
            "corpus": run.corpus.name,
            "options": training.options.model_dump(),
            "scores": agreement(labels, clusters) | training.metrics | {"clusters": len(training.components)},
            "cpu_seconds": seconds,
            "history": training.trained.history,
            "dimensions": [[word for word, _ in words[:_TOPIC_WORDS]] for words in training.dimensions or []],
        }
        rows = np.random.default_rng(0).permutation(np.flatnonzero(clusters >= 0))[:_DRAWN_DOCUMENTS]
        self.folder.mkdir(parents=True, exist_ok=True)
        np.savez(
            self.folder / f"{run.name}.npz",
            embeddings=training.assignments.embeddings[rows].astype(np.float16),
            clusters=clusters[rows],
            classes=np.unique(labels, return_inverse=True)[1][rows],
        )
        # Renamed last, so that an interrupted run leaves nothing that counts as finished.
        partial = self.folder / f"{run.name}.partial"
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(partial.with_suffix(".json"))
        return run


@lru_cache(maxsize=1)
def _texts_and_labels(path: Path, digest: str) -> tuple[list[str], list[str]]:
    """`digest` is for the cache."""
    try:
        documents = read_labelled(path)
        return [each["text"] for each in documents], [str(each["label"]) for each in documents]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f'{path} must be JSON Lines with a "text" and a "label" on each line: {error!r}') from None
