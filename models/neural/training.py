"""The one training loop. A network's `forward` takes a batch and returns a record of loss terms (see losses.py)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from models.algorithms.held_out import perplexity_metrics
from models.arrays import Floats, Sparse
from models.checkpoints import Checkpoint
from models.cuda import torch_memory
from models.neural.batches import Documents
from models.neural.layers import to_numpy
from models.neural.schedule import Schedule
from models.neural.state import TrainingState

_EVALUATED_AT_ONCE = 256
_BOUND_SAMPLES = 2


@contextmanager
def seeded_device(seed: int) -> Iterator[torch.device]:
    """CUDA where there is one. Within the block, the seed decides every draw and the order of every sum."""
    before, threads = torch.are_deterministic_algorithms_enabled(), torch.get_num_threads()
    device = _best_device()
    torch.manual_seed(seed)
    # The matrices are so small that waking a second thread costs more than it saves.
    torch.set_num_threads(1)
    # Adam's moments for an idle weight decay into denormal numbers, on which a CPU is many times slower.
    torch.set_flush_denormal(True)
    torch.use_deterministic_algorithms(before or device.type == "cuda", warn_only=True)
    try:
        with torch_memory():
            yield device
    finally:
        torch.use_deterministic_algorithms(before)
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
        # The process is kept between jobs, and other workers may share the card.
        torch.cuda.empty_cache()


def _best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Trainer:
    random: np.random.Generator
    progress: Callable[[float], None]
    history: list[dict[str, float]] = field(default_factory=list)
    """Each epoch's mean of each loss term."""

    def optimise(self, network: nn.Module, documents: Documents, schedule: Schedule) -> None:
        """Trains in place, with Adam. The host waits for the device once an epoch, and never within a step."""
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        network.train()
        shares, per_epoch = schedule.shares(), -(-len(documents) // schedule.batch_size)
        # An attempt on another device may have found other clusters, or another number of them.
        checkpoint = Checkpoint(f"optimise {documents.checksum()} {sum(map(torch.numel, network.parameters()))}")
        state = TrainingState(network, optimiser, self.random, self.history)
        for start in range(state.restore(checkpoint.restore()), len(shares), per_epoch):
            means, batches = [], documents.shuffled(schedule.batch_size, self.random)
            for done, batch in zip(shares[start : start + per_epoch], batches, strict=False):
                optimiser.param_groups[0]["lr"], weights = schedule.rate_at(done), schedule.term_weights(done)
                terms = {name: values.mean() for name, values in vars(network(*batch)).items()}
                optimiser.zero_grad()
                torch.stack([weights.get(name, 1) * term for name, term in terms.items()]).sum().backward()
                optimiser.step()
                means.append(torch.stack(list(terms.values())).detach())
                self.progress(done)
            epoch = dict(zip(terms, torch.stack(means).mean(dim=0).tolist(), strict=True))
            self.history.append({"epoch": len(self.history) + 1, **epoch})
            if checkpoint.is_due(is_last=start + per_epoch >= len(shares)):
                checkpoint.save(state.saved(steps=start + per_epoch))
        optimiser.zero_grad()
        network.eval()


@torch.no_grad()
def evaluate(network: nn.Module, documents: Documents, read: Callable[..., Tensor]) -> Floats:
    """`read` of every batch in turn, with the network's dropout off and its batch normalisation fixed."""
    network.eval()
    return to_numpy(torch.cat([read(*batch) for batch in documents.in_order(_EVALUATED_AT_ONCE)]))


def held_out_perplexity(network: nn.Module, documents: Documents, counts: Sparse) -> dict[str, float]:
    """From the network's variational bound on `documents`, whose words are `counts`."""
    if not len(documents):
        return {}
    draws = [evaluate(network, documents, lambda *batch: network(*batch).bound) for _ in range(_BOUND_SAMPLES)]
    return perplexity_metrics(np.mean(draws, axis=0), counts)
