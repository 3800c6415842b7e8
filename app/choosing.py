"""How a request chooses its model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request
from sqlalchemy import Connection

from app.dependencies import found
from app.problems import ProblemError
from app.results import Result
from store import corpora, models
from store.database import Database, Row

_NAMED_CORPORA = models.LISTED_CURRENT - 1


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
    def open_at(self, document_id: str) -> Iterator[tuple[Result, Row]]:
        """With the document's assignment, `moved_to` and `position`."""
        with self.database.read() as connection:
            row = self._resolve(connection, document_id)
            yield Result(row, connection), found(None if row.position is None else row, "document", document_id)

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

    def _resolve(self, connection: Connection, document_id: str | None = None) -> Row:
        choices = models.chosen(connection, self.workspace, self.model_id, self.corpus_id, document_id)
        if self.model_id is not None:
            model = found(next(iter(choices), None), "model", self.model_id)
            if self.corpus_id not in (None, model.corpus_id):
                raise ProblemError("ambiguous_model", f"{model.id} is not of corpus {self.corpus_id!r}. Pass only one.")
        if not choices and self.corpus_id is not None:
            corpus = found(corpora.find(connection, self.workspace, self.corpus_id), "corpus", self.corpus_id)
            raise ProblemError("no_model", f"{corpus.id} has no current model. Wait for its job, or start one.")
        if not choices:
            raise ProblemError("no_model", "No corpus has a model yet. POST /corpora, and wait for its job.")
        if len(choices) > 1:
            names = ", ".join(f"{model.corpus_id} ({model.corpus_name})" for model in choices[:_NAMED_CORPORA])
            more = " and more" * (len(choices) > _NAMED_CORPORA)
            raise ProblemError("ambiguous_model", f"Several corpora have a model: {names}{more}. Add ?corpus=ID.")
        return choices[0]


async def _choice(
    request: Request,
    model: Annotated[str | None, Query(description="A model's id.")] = None,
    corpus: Annotated[str | None, Query(description="A corpus's id, for its current model.")] = None,
) -> ModelChoice:
    # Not through `Store` and `Workspace`: resolving those would take a tenth of a look-up's time.
    return ModelChoice(request.app.state.database, request.scope["caller"].workspace, model, corpus)


Chosen = Annotated[ModelChoice, Depends(_choice)]
