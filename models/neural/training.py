"""The training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from models.neural.batches import Documents
from models.neural.network import NvtcNetwork

_PERPLEXITY_DOCUMENTS = 500


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float = 6e-3
    guide_weight: float = 5

    @classmethod
    def for_corpus(cls, documents: int, steps: int) -> Self:
        """A tiny corpus is repeated within its batch, each copy with its own noise."""
        return cls(steps, batch_size=min(128, max(16, documents)))


@contextmanager
def seeded_device(seed: int) -> Iterator[torch.device]:
    """CUDA where there is one. Within the block, the seed decides every draw and the order of every sum."""
    before, threads = torch.are_deterministic_algorithms_enabled(), torch.get_num_threads()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    # The matrices are so small that waking a second thread costs more than it saves.
    torch.set_num_threads(1)
    torch.use_deterministic_algorithms(before or device.type == "cuda", warn_only=True)
    try:
        yield device
    except RuntimeError as error:
        # Only the CUDA allocator has an error class of its own.
        if isinstance(error, torch.OutOfMemoryError) or "allocate memory" in str(error):
            raise MemoryError from error
        raise
    finally:
        torch.use_deterministic_algorithms(before)
        torch.set_num_threads(threads)


def optimise(
    network: NvtcNetwork,
    documents: Documents,
    schedule: Schedule,
    random: np.random.Generator,
    progress: Callable[[float], None],
) -> list[dict[str, float]]:
    """Trains in place. Returns each epoch's mean of each loss term."""
    device = network.means.device
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    history: list[dict[str, float]] = []
    network.train()
    step = 0
    while step < schedule.steps:
        means = []
        for batch in documents.epoch(schedule.batch_size, random, device):
            done = step / schedule.steps
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(1, 3 * (1 - done))
            loss = network(batch)
            optimiser.zero_grad()
            (loss.negative_bound + schedule.guide_weight * loss.guide).mean().backward()
            optimiser.step()
            means.append(torch.stack(list(vars(loss).values())).detach().mean(dim=1))
            progress(done)
            if (step := step + 1) == schedule.steps:
                break
        terms = dict(zip(vars(loss), torch.stack(means).mean(dim=0).tolist(), strict=True))
        history.append({"epoch": len(history) + 1, **terms})
    network.eval()
    return history


@torch.no_grad()
def perplexity(network: NvtcNetwork, documents: Documents) -> float | None:
    """exp(−Σ bound / Σ words) over the first of some shuffled documents; None where they have no decoded word."""
    with_words = np.flatnonzero(np.diff(documents.counts.indptr))
    if not len(with_words):
        return None
    rows = with_words[:_PERPLEXITY_DOCUMENTS]
    loss = network(documents.batch(rows, network.means.device))
    return math.exp(min(loss.negative_bound.sum().item() / documents.counts[rows].sum(), 700))
