"""The faults that a seed stands for."""

import random
from dataclasses import dataclass

from tests.harness.faults.deployment import SERVERS


@dataclass(frozen=True)
class Aim:
    points: int
    """About how many a process passes in one go through the phase."""
    action: str | None
    """The request that leads there."""
    victims: str
    """Those that have a part in it come more often."""


_OF_A_REQUEST = "api api api api postgres postgres redis worker"
_OF_A_JOB = "job job job job worker worker postgres postgres redis api"
AIMS = {
    "migration": Aim(20, None, "holder holder postgres"),
    "upload": Aim(30, "upload", _OF_A_REQUEST),
    "addition": Aim(20, "add", _OF_A_REQUEST),
    "queueing": Aim(17, "retrain", "holder holder holder redis redis redis postgres worker"),
    "training": Aim(5, "retrain", _OF_A_JOB),
    "saving": Aim(29, "retrain", _OF_A_JOB),
    "assigning": Aim(12, "add", _OF_A_JOB),
    "publishing": Aim(18, "retrain", _OF_A_JOB),
}
KINDS = "kill", "short freeze", "long freeze", "restart"
# How long the victim is away. A lease is reclaimed only after a further one.
_LEASES = {"kill": (0, 0.5), "short freeze": (0.1, 0.6), "long freeze": (1.5, 3), "restart": (0, 0.5)}


@dataclass(frozen=True)
class Fault:
    phase: str
    skip: int
    victim: str
    kind: str
    leases: float


def plan(count, seed, has_servers):
    """Migration comes first, and lasts for as long as it is broken off. The other phases come equally often."""
    draw = random.Random(seed)
    migrations, later = max(1, count // 12), [phase for phase in AIMS if phase != "migration"]
    phases = ["migration"] * migrations
    while len(phases) < count:
        phases += draw.sample(later, len(later))
    faults = []
    for number, phase in enumerate(phases[:count], 1):
        victim = draw.choice([each for each in AIMS[phase].victims.split() if has_servers or each not in SERVERS])
        # Nobody restarts a job's process but its worker.
        kind = draw.choices(KINDS, [3, 1, 2, victim != "job"] if number >= migrations else [3, 0, 0, 1])[0]
        faults.append(Fault(phase, draw.randrange(AIMS[phase].points), victim, kind, draw.uniform(*_LEASES[kind])))
    return faults
