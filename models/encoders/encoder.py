"""Pretrained sentence encoders, from the Hugging Face hub or a folder."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from huggingface_hub import HfApi, snapshot_download
from tokenizers import Tokenizer

from models.arrays import Floats, Integers, unit_rows
from models.checkpoints import Checkpoint
from models.cuda import has_cuda, torch_memory
from models.encoders.networks import OnnxNetwork, TorchNetwork
from models.errors import ModelError

MOST_TOKENS = 128
_INT8, _SAFETENSORS = "onnx/model_quantized.onnx", "model.safetensors"
# The fastest on a CPU first. Nothing here is a pickle or code.
_WEIGHTS = (_INT8, "onnx/model.onnx", _SAFETENSORS)
_SETTINGS = ("config.json", "tokenizer.json", "1_Pooling/config.json")
_TEXTS_PER_ROUND = 1024
_PROBES = (
    "Yes",
    "I was charged twice for my order of 12 May, and nobody has answered any of the three letters that I sent.",
)
_LEAST_PROBE_COSINE = 0.9999

_may_use_cuda = ContextVar("may_use_cuda", default=False)
_logger = logging.getLogger(__name__)


@contextmanager
def encoding_on_cuda() -> Iterator[None]:
    """Only within such a block do encoders use a GPU. The API stays outside, and so holds none of its memory."""
    token = _may_use_cuda.set(True)
    try:
        yield
    finally:
        _may_use_cuda.reset(token)


def encodes_on_cuda() -> bool:
    return _may_use_cuda.get() and has_cuda()


class Encoder:
    def __init__(self, name: str, folder: Path, revision: str | None) -> None:
        self._name, self._folder, self.revision = name, folder, revision
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        pooling = folder / "1_Pooling/config.json"
        self._first_token_only = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        self._weights = next(weights for weights in _WEIGHTS if (folder / weights).exists())
        self._on_cpu = (
            TorchNetwork(folder, self._first_token_only)
            if self._weights == _SAFETENSORS
            else OnnxNetwork(folder / self._weights, self._first_token_only)
        )

    @property
    def uses_cuda(self) -> bool:
        return self._weights != _INT8 and encodes_on_cuda() and self._on_cuda is not None

    def encode(self, texts: Sequence[str], progress: Callable[[float], None] = lambda _: None) -> Floats:
        """(texts, dimensions). A text's vector does not depend on the other texts."""
        # An attempt on another device may have chosen another encoder.
        checkpoint = Checkpoint(f"encode {self._name}")
        rounds: list[Floats] = []
        done = 0
        while saved := checkpoint.restore(part=done):
            rounds.append(safetensors.numpy.load(saved)["vectors"])
            done += len(rounds[-1])
        saved_rounds, saved_texts = len(rounds), done
        while done < len(texts):
            rounds.append(self._vectors(self._tokens(texts[done : done + _TEXTS_PER_ROUND])))
            done += len(rounds[-1])
            # Each part holds the vectors since the one before.
            if checkpoint.is_due(is_last=done == len(texts)):
                checkpoint.save(safetensors.numpy.save({"vectors": np.vstack(rounds[saved_rounds:])}), part=saved_texts)
                saved_rounds, saved_texts = len(rounds), done
            progress(done / len(texts))
        return np.vstack(rounds)

    def _tokens(self, texts: Sequence[str]) -> list[Integers]:
        openings = [text[: 16 * MOST_TOKENS] for text in texts]
        return [np.array(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(openings)]

    def _vectors(self, tokens: list[Integers]) -> Floats:
        if not (self.uses_cuda and self._on_cuda):
            return self._on_cpu.vectors(tokens)
        with torch_memory():
            vectors = self._on_cuda.vectors(tokens)
        if len(overflowed := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
            vectors[overflowed] = self._on_cpu.vectors([tokens[row] for row in overflowed])
        return vectors

    @cached_property
    def _on_cuda(self) -> TorchNetwork | None:
        """The safetensors in half precision, if they give the vectors that a CPU will serve."""
        probes = self._tokens(_PROBES)
        try:
            if self.revision and not (self._folder / _SAFETENSORS).exists():
                snapshot_download(self._name, revision=self.revision, allow_patterns=[_SAFETENSORS])
            with torch_memory():
                network = TorchNetwork(self._folder, self._first_token_only, "cuda", for_gpu=True)
                cosines = (unit_rows(network.vectors(probes)) * unit_rows(self._on_cpu.vectors(probes))).sum(axis=1)
            if cosines.min() >= _LEAST_PROBE_COSINE:
                return network
            cause = "in half precision it gives other vectors"
        except MemoryError:
            raise
        except Exception as error:
            cause = f"its {_SAFETENSORS} could not be loaded ({type(error).__name__})"
        _logger.warning("The encoder %r runs on the CPU: %s.", self._name, cause)
        return None


_opened = lru_cache(maxsize=3)(Encoder)


def load_encoder(name: str, revision: str | None = None) -> Encoder:
    """The same one, whether its revision is given or is the hub's latest."""
    try:
        if Path(name).is_dir():
            return _opened(name, Path(name), None)
        folder = _fetch(name, revision)
        return _opened(name, folder, folder.name)
    # The hub, the tokenizer and both runtimes each raise their own kinds, some as bare Exception.
    except Exception as error:
        raise ModelError(
            "encoder_unavailable",
            f"The encoder {name!r} could not be loaded ({type(error).__name__}). Name a hub model that can be "
            f"reached, or a folder, with tokenizer.json and one of {', '.join(_WEIGHTS)}.",
        ) from error


@lru_cache
def _fetch(name: str, revision: str | None) -> Path:
    if revision:
        try:
            folder = Path(snapshot_download(name, revision=revision, local_files_only=True, allow_patterns=[]))
            if (folder / "tokenizer.json").exists() and any((folder / weights).exists() for weights in _WEIGHTS):
                return folder
        except FileNotFoundError:
            pass
    listing = HfApi().model_info(name, revision=revision, timeout=10)
    files = {file.rfilename for file in listing.siblings or []}
    weights = next(weights for weights in _WEIGHTS if weights in files)
    return Path(snapshot_download(name, revision=listing.sha, allow_patterns=[*_SETTINGS, weights]))
