"""Pretrained sentence encoders, from the Hugging Face hub or a folder."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import joblib
import numpy as np
import onnxruntime
import safetensors.numpy
from huggingface_hub import HfApi, snapshot_download
from tokenizers import Tokenizer

from models.arrays import Floats, Integers
from models.checkpoints import Checkpoint
from models.errors import ModelError

MOST_TOKENS = 128
# The fastest first. Nothing here is a pickle or code.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.safetensors")
_SETTINGS = ("config.json", "tokenizer.json", "1_Pooling/config.json")
_TEXTS_PER_ROUND = 1024


class Encoder:
    def __init__(self, folder: Path, revision: str | None) -> None:
        self.revision = revision
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        pooling = folder / "1_Pooling/config.json"
        self._first_token_only = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        weights = next(folder / name for name in _WEIGHTS if (folder / name).exists())
        self._network = _OnnxNetwork(weights) if weights.suffix == ".onnx" else _TorchNetwork(folder)

    def encode(self, texts: Sequence[str], progress: Callable[[float], None] = lambda _: None) -> Floats:
        """(texts, dimensions). A text's vector does not depend on the other texts."""
        checkpoint = Checkpoint("encode")
        rounds: list[Floats] = []
        while saved := checkpoint.restore(part=len(rounds)):
            rounds += list(safetensors.numpy.load(saved)["rounds"])
        saved_rounds = len(rounds)
        for start in range(len(rounds) * _TEXTS_PER_ROUND, len(texts), _TEXTS_PER_ROUND):
            # Each part holds the whole rounds since the one before.
            if len(rounds) > saved_rounds and checkpoint.is_due():
                checkpoint.save(safetensors.numpy.save({"rounds": np.stack(rounds[saved_rounds:])}), part=saved_rounds)
                saved_rounds = len(rounds)
            rounds.append(self._round(texts[start : start + _TEXTS_PER_ROUND]))
            progress((start + len(rounds[-1])) / len(texts))
        return np.vstack(rounds)

    def _round(self, texts: Sequence[str]) -> Floats:
        openings = [text[: 16 * MOST_TOKENS] for text in texts]
        tokens = [np.array(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(openings)]
        states = self._network.token_states(tokens)
        return np.array([state[0] if self._first_token_only else state.mean(axis=0) for state in states], np.float32)


@lru_cache(maxsize=3)
def load_encoder(name: str, revision: str | None = None) -> Encoder:
    try:
        if Path(name).is_dir():
            return Encoder(Path(name), None)
        folder = _fetch(name, revision)
        return Encoder(folder, folder.name)
    # The hub, the tokenizer and both runtimes each raise their own kinds, some as bare Exception.
    except Exception as error:
        raise ModelError(
            "encoder_unavailable",
            f"The encoder {name!r} could not be loaded ({type(error).__name__}). Name a hub model that can be "
            f"reached, or a folder, with tokenizer.json and one of {', '.join(_WEIGHTS)}.",
        ) from error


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


class _OnnxNetwork:
    """Runs one text at a time on each core: int8 scales are set for a whole batch, so its texts affect each other."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._threads = ThreadPoolExecutor(joblib.cpu_count())

    def token_states(self, tokens: list[Integers]) -> list[Floats]:
        return list(self._threads.map(self._run, tokens))

    def _run(self, ids: Integers) -> Floats:
        row = ids[None].astype(np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states


class _TorchNetwork:
    """Runs texts of one length together, so that nothing is padded."""

    def __init__(self, folder: Path) -> None:
        import torch  # Seconds to import, and only this kind of encoder needs it.
        from transformers import AutoModel

        model = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32)
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").requires_grad_(False)

    def token_states(self, tokens: list[Integers]) -> list[Floats]:
        import torch

        states: dict[int, Floats] = {}
        by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        for _, group in groupby(by_length, key=lambda row: len(tokens[row])):
            rows = list(group)
            batch = torch.from_numpy(np.stack([tokens[row] for row in rows])).to(self._model.device)
            outputs = torch.cat([self._model(part).last_hidden_state for part in batch.split(64)])
            states.update(zip(rows, outputs.cpu().numpy(), strict=True))
        return [states[row] for row in range(len(tokens))]
