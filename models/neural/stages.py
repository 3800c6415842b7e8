"""The stages that NVTC's `paper` preset, `vae_gmm` and `vade` are put together from."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch

from models.algorithms.held_out import hold_out
from models.algorithms.interface import Predictor, Trained
from models.algorithms.task import Task
from models.algorithms.variational import VariationalParams
from models.classical.lengths import whole_counts
from models.neural.autoencoders import Nvdm, Nvtc, Vade, pace_of
from models.neural.batches import Documents
from models.neural.gaussians import Clusters, fit_mixture
from models.neural.schedule import Budget
from models.neural.training import Trainer, evaluate, held_out_perplexity, seeded_device

_CLUSTERED_DOCUMENTS = 20_000


class Stages:
    """One schedule, which the networks that share `nvdm`'s encoder and decoder take turns on."""

    def __init__(
        self, task: Task, params: VariationalParams, budget: Budget, steps: int | None, device: torch.device
    ) -> None:
        self._k, self._device, self._done = task.k, device, 0.0
        weights, counts = (part[:, : params.vocabulary] for part in (task.features.weights, task.features.counts))
        studied, held_out = hold_out(len(task.features), params, task.seed)
        self._weights, self._counts = weights[studied], whole_counts(counts[studied]).astype(np.float32)
        self._held_out = weights[held_out], counts[held_out]
        self._trainer = Trainer(np.random.default_rng(task.seed), lambda done: task.progress("train", done))
        self.schedule = budget.schedule(len(studied), steps)
        self.nvdm = Nvdm(self._counts, params.dimensions, params.dropout, pace_of(self.schedule))

    def train(
        self,
        network: Nvdm | Nvtc | Vade,
        until: float = 1,
        term_weights: Callable[[float], Mapping[str, float]] = lambda done: {},
    ) -> None:
        """From where the last network stopped until that share of the schedule."""
        stage = replace(self.schedule, term_weights=term_weights, part=(self._done, until))
        self._trainer.optimise(network.to(self._device), Documents(self._device, self._weights, self._counts), stage)
        self._done = until

    def cluster(self) -> Clusters:
        """A Gaussian mixture over the embeddings as they are now."""
        encoder, sample = self.nvdm.encoder, Documents(self._device, self._weights[:_CLUSTERED_DOCUMENTS])
        means, log_scales = np.hsplit(evaluate(encoder, sample, lambda weights: encoder(weights).side_by_side()), 2)
        # The prior spreads the embeddings evenly in all directions. The decoder tells which ones change the words most.
        shares, topics = self._counts.sum(axis=0) / max(self._counts.sum(), 1), self.nvdm.decoder.export()
        centred = (topics - (topics @ shares)[:, None]).astype(np.float64)
        strengths, directions = np.linalg.eigh((centred * shares) @ centred.T)
        metric = directions * np.sqrt(np.maximum(strengths, 1e-9))
        return Clusters.of(fit_mixture(means, metric, self._k, self._trainer.random), means, log_scales)

    def outcome(self, network: Nvdm | Nvtc | Vade, predictor: Predictor) -> Trained:
        metrics = held_out_perplexity(network, Documents(self._device, *self._held_out), counts=self._held_out[1])
        return Trained(predictor, self._trainer.history, metrics, network.decoder.export())


@contextmanager
def autoencoding(task: Task, params: VariationalParams, budget: Budget, steps: int | None) -> Iterator[Stages]:
    with seeded_device(task.seed) as device:
        yield Stages(task, params, budget, steps, device)
