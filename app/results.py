"""A model as a request sees it, and how the request chooses one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app import memory
from app.dependencies import Store, Workspace, found
from app.memory import remembered
from app.problems import ProblemError
from models.fit import Fit
from models.layer import Layer
from models.neighbours import EmbeddingIndex
from models.saved import load_fit
from store import corpora, fits, models
from store.database import Database, Row
from store.documents import AssignedDocuments
from store.filters import Members
from store.records import Assignment, Placements

NOT_ASSIGNED = "not_assigned"
_NAMED_CORPORA = 10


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

    @property
    @remembered(8, memory.ASSIGNMENTS)
    def placements(self) -> Placements:
        return self.documents.placements()

    @property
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

    def document(self, document_id: str) -> Row:
        return found(self.documents.assignment_of(document_id), "document", document_id)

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
            "fits": bool(assigned.fits) or moved_to is not None,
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


@dataclass(frozen=True)
class ModelChoice:
    database: Database
    workspace: int
    model_id: str | None
    corpus_id: str | None

    @contextmanager
    def open(self) -> Iterator[Result]:
        with self.database.read() as connection:
            yield Result(self._resolve(connection), connection)

    @contextmanager
    def edit(self, once_locked: Callable[[Connection], None]) -> Iterator[Result]:
        """The corpus's current model in full, under the corpus's lock."""
        with self.database.write() as connection:
            chosen = self._resolve(connection)
            found(corpora.lock(connection, chosen.corpus_key), "corpus", chosen.corpus_id)
            once_locked(connection)
            current = models.current(connection, chosen.corpus_key)
            if current is None or self.model_id not in (None, current.id):
                cure = f"Edit with ?corpus={chosen.corpus_id}, or first make it current with PATCH /corpora/{{id}}."
                raise ProblemError("model_not_current", f"{chosen.id} is not its corpus's current model. {cure}")
            yield Result(current, connection)

    def _resolve(self, connection: Connection) -> Row:
        if self.model_id is not None:
            model = found(models.brief(connection, self.workspace, self.model_id), "model", self.model_id)
            if self.corpus_id not in (None, model.corpus_id):
                raise ProblemError("ambiguous_model", f"{model.id} is not of corpus {self.corpus_id!r}. Pass only one.")
            return model
        if self.corpus_id is not None:
            if current := models.current_of(connection, self.workspace, self.corpus_id):
                return current
            corpus = found(corpora.find(connection, self.workspace, self.corpus_id), "corpus", self.corpus_id)
            raise ProblemError("no_model", f"{corpus.id} has no current model. Wait for its job, or start one.")
        choices = models.all_current(connection, self.workspace, _NAMED_CORPORA + 1)
        if not choices:
            raise ProblemError("no_model", "No corpus has a model yet. POST /corpora, and wait for its job.")
        if len(choices) > 1:
            names = ", ".join(f"{model.corpus_id} ({model.corpus_name})" for model in choices[:_NAMED_CORPORA])
            more = " and more" * (len(choices) > _NAMED_CORPORA)
            raise ProblemError("ambiguous_model", f"Several corpora have a model: {names}{more}. Add ?corpus=ID.")
        return choices[0]


async def _choice(
    database: Store,
    workspace: Workspace,
    model: Annotated[str | None, Query(description="A model's id.")] = None,
    corpus: Annotated[str | None, Query(description="A corpus's id, for its current model.")] = None,
) -> ModelChoice:
    return ModelChoice(database, workspace, model, corpus)


Chosen = Annotated[ModelChoice, Depends(_choice)]
