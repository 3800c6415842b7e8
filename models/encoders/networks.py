"""The runtimes of a sentence encoder. Each takes texts' tokens, and gives their vectors (texts, dimensions)."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import onnxruntime

from models.arrays import Floats, Integers


class OnnxNetwork:
    """Runs one text at a time on each core: int8 scales are set for a whole batch, so its texts affect each other."""

    def __init__(self, path: Path, first_token_only: bool) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._threads = ThreadPoolExecutor(joblib.cpu_count())
        self._first_token_only = first_token_only

    def vectors(self, tokens: list[Integers]) -> Floats:
        return np.array(list(self._threads.map(self._vector, tokens)), np.float32)

    def _vector(self, ids: Integers) -> Floats:
        row = ids[None].astype(np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        vector: Floats = states[0].copy() if self._first_token_only else states.mean(axis=0)
        return vector


class TorchNetwork:
    """Runs texts of one length together. A GPU wants few batches, so there lengths are rounded up by padding."""

    def __init__(self, folder: Path, first_token_only: bool, device: str = "cpu", for_gpu: bool = False) -> None:
        import torch  # Seconds to import, and only this kind of encoder needs it.
        from transformers import AutoModel

        # Unlike bfloat16, float16 is fast on older cards too, and has eight times the precision.
        # Fused attention may build a plan for each new shape, and saves little on so few tokens.
        dtype, attention = (torch.float16, "eager") if for_gpu else (torch.float32, None)
        model = AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype=dtype, attn_implementation=attention
        )
        self._model = model.to(device).requires_grad_(False)
        self._first_token_only = first_token_only
        self._length_step, self._batch_size = (16, 256) if for_gpu else (1, 64)

    def vectors(self, tokens: list[Integers]) -> Floats:
        import torch

        lengths = np.array([len(ids) for ids in tokens])
        widths = -(-lengths // self._length_step) * self._length_step
        pooled = []
        for width in np.unique(widths):
            alike = np.flatnonzero(widths == width)
            for rows in np.split(alike, range(self._batch_size, len(alike), self._batch_size)):
                is_token = np.arange(width) < lengths[rows, None]
                padded = np.zeros(is_token.shape, np.int64)
                padded[is_token] = np.concatenate([tokens[row] for row in rows])
                ids, mask = torch.from_numpy(np.stack([padded, is_token])).to(self._model.device)
                states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
                counted = mask[:, : 1 if self._first_token_only else None, None]
                pooled.append((states[:, : counted.shape[1]] * counted).sum(dim=1) / counted.sum(dim=1))
        return torch.cat(pooled).cpu().numpy()[np.argsort(np.argsort(widths, kind="stable"))]
