"""What callers hand to the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray


@dataclass(slots=True)
class NewDocument:
    row: int
    """Where the user finds it in what they sent, for messages: the file's line, or the position in a list."""
    text: str | None
    id: str | None = None
    label: str | None = None
    time: datetime | None = None
    """Always in UTC, with its offset set."""
    metadata: dict[str, Any] = field(default_factory=dict)
    embedding: list[float] | None = None


class Layout(TypedDict):
    """What a corpus's documents have beside their texts."""

    columns: list[str]
    has_labels: bool
    has_times: bool
    has_vectors: bool
    """Whether every document has one."""


class Assignment(NamedTuple):
    """A document's place among a fit's components, in the order of the `assignments` table's columns."""

    component: int | None
    confidence: float | None
    second: int | None
    second_confidence: float | None
    third: int | None
    third_confidence: float | None
    fits: bool
    rank: int
    reason: str | None


class Placements(NamedTuple):
    """Documents in input order."""

    positions: NDArray[np.int32]
    revisions: NDArray[np.int32]
    components: NDArray[np.int32]
    """-1 where there is none."""

    def at(self, positions: NDArray[np.integer[Any]], values: NDArray[Any]) -> NDArray[Any]:
        """`values`, one for each of these documents, for those at `positions`; -1 for one that is not among them."""
        rows = np.searchsorted(self.positions, positions)
        return np.where(np.append(self.positions, -1)[rows] == positions, np.append(values, -1)[rows], -1)


@dataclass(frozen=True)
class NewAssignments:
    versions: list[tuple[int, int]]
    """The position and revision of the document that each assignment and embedding is for."""
    assignments: Iterable[Assignment]
    embeddings: NDArray[np.floating[Any]]


@dataclass(frozen=True)
class NewComponent:
    size: int
    words: list[tuple[str, float]]
    examples: list[str]


@dataclass(frozen=True)
class NewFit:
    options: dict[str, Any]
    report: dict[str, Any]
    dimension_topics: list[list[tuple[str, float]]] | None
    saved: bytes
    components: list[NewComponent]
    dimensions: int
    assigned: Iterable[NewAssignments]
    """In batches that each make a short transaction."""
    corpus_version: int
    trained_until: int


@dataclass(frozen=True)
class NewModel:
    fit_key: int
    metrics: dict[str, float]
    clusters: Sequence[tuple[int, str, bool]]
    """For each component its cluster, the cluster's name, and whether a user gave that name."""
    moves: dict[int, int]
    """The cluster of each document that was moved by hand, by position."""
    parent_key: int | None = None
    edit: dict[str, Any] | None = None


@dataclass(frozen=True)
class Claim:
    """The right to work on a job, until its lease runs out and another attempt takes over."""

    job_key: int
    attempt: int
    job_id: str

    @property
    def for_logs(self) -> dict[str, Any]:
        return {"job_id": self.job_id, "attempt": self.attempt}


@dataclass(frozen=True)
class Presence:
    """A worker, as it announces itself."""

    id: str
    host: str
    queues: list[str]
