"""A model as a request sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app import memory
from app.dependencies import found
from app.memory import remembered
from app.problems import ProblemError
from models.analyses.neighbours import EmbeddingIndex
from models.arrays import Integers
from models.fitted.fit import Fit
from models.fitted.layer import Layer
from models.fitted.saved import load_fit
from store import corpora, fits, models
from store.database import Row
from store.documents import AssignedDocuments
from store.filters import Members
from store.records import Assignment, Placements

NOT_ASSIGNED = "not_assigned"


class Answer(BaseModel):
    model_id: str


class Alternative(BaseModel):
    cluster: int
    name: str
    confidence: float


class Placement(BaseModel):
    cluster: int | None = Field(description="The nearest cluster; null only where there is nothing to go on.")
    name: str | None
    confidence: float | None = Field(description="The probability of this cluster rather than another.")
    fits: bool = Field(description="False where the text is unlike the corpus, however sure the choice of cluster.")
    moved: bool = Field(description="Whether a user put the document in this cluster.")
    reason: str | None = Field(description="Why `cluster` is null.", examples=["no_known_words"])
    alternatives: list[Alternative] = Field(description="The next likeliest clusters.")


class Snippet(BaseModel):
    document_id: str
    snippet: str | None


@dataclass(frozen=True)
class Result:
    model: Row
    connection: Connection

    @cached_property
    @remembered(256, memory.LAYER)
    def layer(self) -> Layer:
        parts, moves = models.layer(self.connection, self.model.key)
        return Layer.of(_still_there(parts), moves)

    @property
    @remembered(4, memory.FIT)
    def fit(self) -> Fit:
        return load_fit(_still_there(fits.saved_form(self.connection, self.model.fit_key)))

    @cached_property
    @remembered(8, memory.ASSIGNMENTS)
    def placements(self) -> Placements:
        """Of one moment for the whole request, though a change may empty the memory meanwhile."""
        return self.documents.placements()

    @property
    def clusters(self) -> Integers:
        """For each of `placements`, or -1."""
        return self.layer.clusters_of(self.placements.positions, self.placements.components)

    @cached_property
    @remembered(3, memory.ASSIGNMENTS)
    def embeddings(self) -> EmbeddingIndex:
        self.require_embeddings()
        positions, revisions, _ = self.placements
        vectors = fits.embeddings(self.connection, self.model.fit_key, self.model.dimensions, positions, revisions)
        return EmbeddingIndex(positions, vectors)

    @property
    def documents(self) -> AssignedDocuments:
        return models.documents_of(self.connection, self.model)

    @cached_property
    def corpus(self) -> Row:
        return found(corpora.ready(self.connection, self.model.corpus_key), "corpus", self.model.corpus_id)

    def require_embeddings(self) -> None:
        if not self.model.dimensions:
            detail = f"A {self.model.algorithm} model has no vector for a document. Train with nvtc for this."
            raise ProblemError("not_supported", detail)

    def members(self, cluster: int) -> Members:
        return Members(cluster, found(self.layer.components_of(cluster) or None, "cluster", cluster))

    def named_cluster(self, row: Row) -> dict[str, Any]:
        cluster = self.layer.cluster_of(row.component, row.moved_to)
        return {"cluster": cluster, "name": self.layer.name_of(cluster)}

    def placement(self, assigned: Assignment | Row, moved_to: int | None) -> dict[str, Any]:
        """The fields of a `Placement`."""
        choices = [
            {"cluster": cluster, "name": self.layer.name_of(cluster), "confidence": confidence}
            for cluster, confidence in self.layer.choices(assigned, moved_to).items()
        ]
        return (choices[0] if choices else dict.fromkeys(["cluster", "name", "confidence"])) | {
            "fits": assigned.fits,
            "moved": moved_to is not None,
            "reason": None if choices else reason_of(assigned),
            "alternatives": choices[1:3],
        }

    def answer(self, **fields: Any) -> dict[str, Any]:
        return {"model_id": self.model.id, **fields}


def reason_of(assigned: Assignment | Row) -> str | None:
    """Why a document has no component, and so no embedding."""
    return None if assigned.component is not None else assigned.reason or NOT_ASSIGNED


def snippets(rows: Sequence[Row]) -> list[Snippet]:
    return [Snippet(document_id=row.id, snippet=row.snippet) for row in rows]


def _still_there(content: Any) -> Any:
    if not len(content):
        raise ProblemError("model_not_found", "The model has just been deleted. GET /models lists the others.")
    return content
