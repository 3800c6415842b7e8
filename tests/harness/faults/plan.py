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


_OF_A_REQUEST = "api api api postgres redis worker"
_OF_A_JOB = "job job job worker worker postgres redis"
AIMS = {
    "migration": Aim(20, None, "holder holder postgres"),
    "upload": Aim(30, "upload", _OF_A_REQUEST),
    "addition": Aim(20, "add", _OF_A_REQUEST),
    "queueing": Aim(17, "retrain", "holder holder redis redis postgres worker"),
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
    """Migration comes first, and lasts for as long as it is broken off."""
    draw, decks = random.Random(seed), {}

    def deal(deck, cards):
        """Unlike dice, a deck leaves out no victim or kind for long."""
        decks[deck] = decks.get(deck) or draw.sample(cards, len(cards))
        return decks[deck].pop()

    faults, migrations = [], max(1, count // 12)
    for number in range(1, count + 1):
        phase = "migration" if number <= migrations else deal("phases", [*AIMS][1:])
        victim = deal(phase, [each for each in AIMS[phase].victims.split() if has_servers or each not in SERVERS])
        if phase == "migration":
            kind = "long freeze" if number == migrations > 1 else deal("endings", ["kill", "kill", "restart"])
        else:
            # Nobody restarts a job's process but its worker.
            kind = deal(victim, ["kill", *KINDS[: -1 if victim == "job" else None]])
        faults.append(Fault(phase, draw.randrange(AIMS[phase].points), victim, kind, draw.uniform(*_LEASES[kind])))
    return faults
