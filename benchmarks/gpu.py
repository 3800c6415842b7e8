"""The GPU beside the CPU: time, quality, and how far the CPU's predictions agree. docs/gpu.md explains the columns."""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.tickets import spliced
from models.encoders.networks import TorchNetwork
from models.featurizer import Featurizer
from models.fitted.saved import load_fit, save_fit
from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train, warm_up
from models.unsampled import Unsampled
from models.warm_start.gpu.backend import torch_backend
from tests.harness.corpora import LABELLED, read_labelled
from worker.sample import MOST_DOCUMENTS

_SYNTHETIC_K = 10
_MOST_PREDICTED = 20_000
_WARMING_DOCUMENTS = 6000
_FORMATS = {
    "acc": ".3f",
    "nmi": ".3f",
    "from counts, s": ".1f",
    "from texts, s": ".1f",
    "agreement": ".4f",
    "GPU MB": ".0f",
}


def main() -> None:
    arguments = _parse()
    if "cuda" in arguments.devices and not torch.cuda.is_available():
        raise SystemExit("Torch finds no CUDA device. `--devices cpu stand-in` runs the GPU's code on the CPU.")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # As in a worker.
    warm_up()
    print(f"| corpus | documents | device | encoder | {' | '.join(_FORMATS)} |\n{'|---' * (4 + len(_FORMATS))}|")
    for name, documents, options in _corpora(arguments):
        for device in arguments.devices:
            with _on(device):
                if "cuda" in arguments.devices:
                    # Torch loads each kernel on its first use.
                    _run(documents[:_WARMING_DOCUMENTS], options)
                runs = [_run(documents, options.model_copy(update={"seed": seed})) for seed in range(arguments.seeds)]
            shown = torch.cuda.get_device_name() if device == "cuda" else device
            figures = (format(mean(run[column] for run in runs), form) for column, form in _FORMATS.items())
            print(
                f"| {name} | {len(documents):,} | {shown} | {runs[0]['encoder']} | {' | '.join(figures)} |", flush=True
            )


def _corpora(arguments: argparse.Namespace) -> Iterator[tuple[str, list[dict[str, Any]], TrainingOptions]]:
    for name in arguments.corpora:
        path = Path(name) if Path(name).is_file() else LABELLED / f"{name}.jsonl.xz"
        documents = read_labelled(path)
        k = len({each["label"] for each in documents})
        yield path.name.partition(".")[0], documents, TrainingOptions(k=k, encoder=arguments.encoder)
    if arguments.synthetic:
        documents = list(spliced(read_labelled(LABELLED / "reddit.jsonl.xz"), arguments.synthetic))
        yield "synthetic", documents, TrainingOptions(k=_SYNTHETIC_K, encoder="none")


def _run(documents: list[dict[str, Any]], options: TrainingOptions) -> dict[str, Any]:
    """Trains as a worker does, and then predicts from the saved fit as the API does."""
    texts, size = [each["text"] for each in documents], MOST_DOCUMENTS // 10
    sample, rest = texts[:MOST_DOCUMENTS], texts[MOST_DOCUMENTS:]
    unsampled = Unsampled(len(rest), ((rest[first : first + size], None) for first in range(0, len(rest), size)))
    if on_cuda := torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    reading: list[float] = []
    with patch.multiple(
        Featurizer, fit=_timed(Featurizer.fit, reading), transform=_timed(Featurizer.transform, reading)
    ):
        start = time.perf_counter()
        training = train(sample, options, unsampled=unsampled)
        seconds = time.perf_counter() - start
    checked = slice(None, None, -(-len(texts) // _MOST_PREDICTED))
    served = load_fit(save_fit(training.fit)).predict(texts[checked])
    return agreement([each["label"] for each in documents], training.clusters) | {
        "encoder": training.options.encoder,
        "from counts, s": seconds - sum(reading),
        "from texts, s": seconds,
        "agreement": float(np.mean(served.component == training.clusters[checked])),
        "GPU MB": torch.cuda.max_memory_allocated() / 1e6 if on_cuda else 0,
    }


def _timed(function: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def timed(*given: Any, **named: Any) -> Any:
        start = time.perf_counter()
        result = function(*given, **named)
        seconds.append(time.perf_counter() - start)
        return result

    return timed


@contextmanager
def _on(device: str) -> Iterator[None]:
    """The stand-in runs the GPU's warm start and half-precision encoder on torch's CPU device."""

    def network_on_cpu(folder: Path, first_token_only: bool, _: str = "cpu", for_gpu: bool = False) -> TorchNetwork:
        return TorchNetwork(folder, first_token_only, "cpu", for_gpu)

    with ExitStack() as stack:
        if device != "cuda":
            stack.enter_context(patch("torch.cuda.is_available", lambda: False))
        if device == "stand-in":
            stack.enter_context(patch("models.warm_start.search._backend_for", lambda _: torch_backend("cpu")))
            stack.enter_context(
                patch.multiple("models.encoders.encoder", has_cuda=lambda: True, TorchNetwork=network_on_cpu)
            )
        yield


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    add = parser.add_argument
    add("corpora", nargs="*", default=["20ng", "agnews"], help="names in ../shared/data, or JSON Lines files")
    add("--synthetic", type=int, default=1_460_000, metavar="DOCUMENTS", help="0 for none")
    add("--devices", nargs="+", choices=["cuda", "cpu", "stand-in"], default=["cuda", "cpu"])
    add("--encoder", default="auto", help="for the labelled corpora; the synthetic one has none")
    add("--seeds", type=int, default=3)
    return parser.parse_args()


if __name__ == "__main__":
    main()
