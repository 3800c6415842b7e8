"""When an iterative fit stops, and what it reports on the way."""

from collections.abc import Iterator

from pydantic import Field

from models.algorithms.interface import Params
from models.algorithms.task import Progress


class DescentParams(Params):
    iterations: int = Field(200, ge=1, le=100_000, description="The most iterations to run.")
    tolerance: float = Field(1e-5, ge=0, le=1, description="Stop once the objective falls by less than this share.")


def descend(steps: Iterator[float], name: str, params: DescentParams, progress: Progress) -> list[dict[str, float]]:
    """Runs `steps`, which gives the objective at the start and after each iteration, and returns the history."""
    history = [{"epoch": 0, name: next(steps)}]
    for epoch in range(1, params.iterations + 1):
        before, after = history[-1][name], next(steps)
        history.append({"epoch": epoch, name: after})
        progress("train", epoch / params.iterations)
        if before - after <= params.tolerance * before:
            break
    return history
