"""What the operator sets for a worker."""

from dataclasses import dataclass

from store.jobs import QUEUES


@dataclass(frozen=True)
class Terms:
    lease_seconds: float
    queues: tuple[str, ...] = QUEUES
    stall_seconds: float = 300
    checkpoint_seconds: float = 60
    log_level: str = "info"
