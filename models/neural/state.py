"""All that a training needs to go on after an epoch exactly as it would have."""

import io
import json
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn


@dataclass(frozen=True)
class TrainingState:
    network: nn.Module
    optimiser: torch.optim.Optimizer
    random: np.random.Generator
    history: list[dict[str, float]]

    def saved(self, steps: int) -> bytes:
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "cpu": torch.get_rng_state(),
            "cuda": torch.cuda.get_rng_state() if torch.cuda.is_available() else None,
            "rest": json.dumps([steps, self.random.bit_generator.state, self.history]),
        }
        torch.save(state, file := io.BytesIO())
        return file.getvalue()

    def restore(self, saved: bytes) -> int:
        """Returns how many steps were done. It may have been saved on another kind of device."""
        if not saved:
            return 0
        state = torch.load(io.BytesIO(saved), map_location="cpu", weights_only=True)
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        torch.set_rng_state(state["cpu"])
        if state["cuda"] is not None and torch.cuda.is_available():
            torch.cuda.set_rng_state(state["cuda"])
        steps, self.random.bit_generator.state, self.history[:] = json.loads(state["rest"])
        return int(steps)
