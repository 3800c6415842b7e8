"""Which model a request reads from, and what is kept in memory of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.dependencies import Store, Workspace, found
from app.problems import ProblemError
from models.fit import Fit
from models.neighbours import EmbeddingIndex
from models.saved import load_fit
from store import corpora, fits, models
from store.database import Database, Row
from store.documents import AssignedDocuments
from store.records import Assignment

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
    reason: str | None = Field(description="Why `cluster` is null.", examples=["no_known_words"])
    alternatives: list[Alternative] = Field(description="The next likeliest clusters.")


class Memory:
    """Models and fits never change, and their keys are never reused, so nothing here goes stale."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.clusters = lru_cache(maxsize=256)(self._clusters)
        self.fit = lru_cache(maxsize=4)(self._fit)
        self.embeddings = lru_cache(maxsize=4)(self._embeddings)

    def forget(self) -> None:
        """After a deletion, so that what was deleted leaves memory too."""
        for cache in self.clusters, self.fit, self.embeddings:
            cache.cache_clear()

    def _clusters(self, model_key: int) -> list[tuple[int, str]]:
        with self._database.read() as connection:
            return [(row.cluster, row.name) for row in _still_there(models.clusters(connection, model_key))]

    def _fit(self, fit_key: int) -> Fit:
        with self._database.read() as connection:
            return load_fit(_still_there(fits.saved_form(connection, fit_key)))

    def _embeddings(self, fit_key: int, dimensions: int) -> EmbeddingIndex:
        with self._database.read() as connection:
            records = _still_there(fits.embeddings(connection, fit_key, dimensions))
        return EmbeddingIndex(records["position"].copy(), records["vector"].copy())


def _still_there(content: Any) -> Any:
    if not len(content):
        raise ProblemError("model_not_found", "The model has just been deleted. GET /models lists the others.")
    return content


@dataclass(frozen=True)
class Result:
    """A model, as one request sees it."""

    model: Row
    connection: Connection
    _memory: Memory

    @cached_property
    def clusters(self) -> list[tuple[int, str]]:
        """Each component's cluster id and name."""
        return self._memory.clusters(self.model.key)

    @property
    def fit(self) -> Fit:
        return self._memory.fit(self.model.fit_key)

    @property
    def embeddings(self) -> EmbeddingIndex:
        return self._memory.embeddings(self.model.fit_key, self.model.dimensions)

    @property
    def documents(self) -> AssignedDocuments:
        return AssignedDocuments(self.connection, self.model.corpus_key, self.model.fit_key)

    def document(self, document_id: str) -> Row:
        return found(self.documents.assignment_of(document_id), "document", document_id)

    def cluster_of(self, component: int | None) -> tuple[int, str] | tuple[None, None]:
        return (None, None) if component is None else self.clusters[component]

    def placement(self, assigned: Assignment | Row) -> dict[str, Any]:
        """The fields of a `Placement`."""
        cluster, name = self.cluster_of(assigned.component)
        others = (assigned.second, assigned.second_confidence), (assigned.third, assigned.third_confidence)
        return {
            "cluster": cluster,
            "name": name,
            "confidence": assigned.confidence,
            "fits": bool(assigned.fits),
            "reason": assigned.reason,
            "alternatives": [
                {"cluster": self.clusters[other][0], "name": self.clusters[other][1], "confidence": confidence}
                for other, confidence in others
                if other is not None
            ],
        }

    def answer(self, **fields: Any) -> dict[str, Any]:
        return {"model_id": self.model.id, **fields}


@dataclass(frozen=True)
class ModelChoice:
    database: Database
    memory: Memory
    workspace: int
    model_id: str | None
    corpus_id: str | None

    @contextmanager
    def open(self) -> Iterator[Result]:
        with self.database.read() as connection:
            yield Result(self._resolve(connection), connection, self.memory)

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


async def _memory(request: Request) -> Any:
    return request.app.state.memory


Cache = Annotated[Memory, Depends(_memory)]


async def _choice(
    database: Store,
    memory: Cache,
    workspace: Workspace,
    model: Annotated[str | None, Query(description="A model's id.")] = None,
    corpus: Annotated[str | None, Query(description="A corpus's id, for its current model.")] = None,
) -> ModelChoice:
    return ModelChoice(database, memory, workspace, model, corpus)


Chosen = Annotated[ModelChoice, Depends(_choice)]
