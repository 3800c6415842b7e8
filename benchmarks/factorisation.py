"""The classical algorithms: their speed beside scikit-learn's in one run and, with --seeds, their quality."""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

from models.algorithms.registry import ALGORITHMS
from models.algorithms.task import Task
from models.classical.divergence import kl_error
from models.features import Features
from models.featurizer import Featurizer
from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import LABELLED, read_labelled

_VARIANTS: list[tuple[str, dict[str, Any]]] = [
    ("gsdpmm", {"k": "auto"}),
    ("gsdpmm", {"k": "auto", "start": "random"}),
    ("gsdpmm", {}),
    ("lda", {}),
    ("kmeans", {}),
    ("kmeans", {"assignment": "fuzzy"}),
    ("nmf", {}),
    ("nmf", {"loss": "kl"}),
    ("plsa", {}),
    ("plsa", {"start": "random"}),
]
_COLUMNS = "k", "acc", "nmi", "information_distance", "npmi", "squared_error", "kl_error", "seconds"


@dataclass(frozen=True)
class Timeline:
    seconds: float
    """For the whole of training, its start included."""
    errors: list[tuple[float, float]]
    """The seconds so far and the KL error, after each iteration."""

    def reaching(self, error: float) -> float:
        return next((seconds for seconds, reached in self.errors if reached <= error), float("inf"))


def timeline(algorithm: str, features: Features, k: int | None, **params: Any) -> Timeline:
    chosen = ALGORITHMS[algorithm]
    # Loads the compiled loops.
    chosen.train(Task(features[:50], 2, 0, lambda *_: None), chosen.params(**params))
    times, start = [], time.process_time()
    task = Task(features, k, 0, lambda *_: times.append(time.process_time() - start))
    errors = [row["kl_error"] for row in chosen.train(task, chosen.params(**params)).history[1:] if "kl_error" in row]
    return Timeline(time.process_time() - start, list(zip(times, errors, strict=False)))


@threadpool_limits.wrap(1)
def print_speed(texts: list[str], k: int) -> None:
    """In CPU seconds."""
    _, features = Featurizer.fit(texts, None, TrainingOptions(encoder="none"), lambda _: None, print)
    features = features[features.has_terms.nonzero()[0]]

    peer, start = NMF(k, beta_loss="kullback-leibler", solver="mu", random_state=0), time.process_time()
    parts = peer.fit_transform(features.weights)
    seconds, target = time.process_time() - start, kl_error(features.weights, parts, peer.components_.T)
    print("| KL factorisation | Final error | Iterations | Time | To scikit-learn's error | Share of its time |")
    print("|---" * 6 + "|")
    print(f"| scikit-learn | {target:.4f} | {peer.n_iter_} | {seconds:.1f} s | | |")
    runs = {
        "nmf": timeline("nmf", features, k, loss="kl"),
        "plsa": timeline("plsa", features, k),
        "plsa, random start": timeline("plsa", features, k, start="random"),
    }
    for name, run in runs.items():
        whole, needed = f"{run.errors[-1][1]:.4f} | {len(run.errors)} | {run.seconds:.1f} s", run.reaching(target)
        reached = f"{needed:.2f} s | {needed / seconds:.3f}" if needed <= run.seconds else "never | "
        print(f"| {name} | {whole} | {reached} |")

    slow, error = runs["plsa, random start"].errors[-1]
    quick = runs["plsa"].reaching(error)
    print(f"\nPLSA reaches {error:.4f} in {slow:.2f} s from a random start, and in {quick:.2f} s from k-means.")
    print(f"gsdpmm's 30 sweeps: {timeline('gsdpmm', features, None).seconds:.1f} s.")


def print_quality(texts: list[str], labels: list[str], seeds: int) -> None:
    print(f"| Algorithm | {' | '.join(_COLUMNS)} |\n" + "|---" * (1 + len(_COLUMNS)) + "|")
    for algorithm, variant in _VARIANTS:
        params, runs = dict(variant), []
        k = params.pop("k", len(set(labels)))
        for seed in range(seeds):
            start = time.process_time()
            training = train(texts, TrainingOptions(algorithm=algorithm, k=k, seed=seed, params=params, encoder="none"))
            figures = {"seconds": time.process_time() - start, "k": len(training.components)}
            runs.append(figures | training.metrics | agreement(labels, training.assignments.component))
        cells = (f"{mean(run[name] for run in runs):.3f}" if name in runs[0] else "" for name in _COLUMNS)
        print(f"| {algorithm} {variant or ''} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="20ng", help="a labelled corpus's name, or a JSON Lines file")
    parser.add_argument("--seeds", type=int, help="measure quality over this many seeds, instead of speed")
    arguments = parser.parse_args()
    corpus = Path(arguments.corpus) if Path(arguments.corpus).is_file() else LABELLED / f"{arguments.corpus}.jsonl.xz"
    documents = read_labelled(corpus)
    texts, labels = [each["text"] for each in documents], [each["label"] for each in documents]
    if arguments.seeds:
        print_quality(texts, labels, arguments.seeds)
    else:
        print_speed(texts, len(set(labels)))


if __name__ == "__main__":
    main()
