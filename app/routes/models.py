from datetime import datetime
from typing import Any, Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app import memory
from app.dependencies import OfCorpus, Store, Workspace, found, key_of_corpus
from app.paging import DEFAULT_LIMIT, Cursor, Limit, Page, key_in, page
from app.problems import ProblemError
from app.routes.jobs import ResolvedOptions
from store import corpora, leftovers, models
from store.database import Row

router = APIRouter(prefix="/models", tags=["models"])


class KScore(BaseModel):
    k: int
    score: float


class Edit(BaseModel):
    action: Literal["rename", "merge", "split", "move"]
    clusters: list[int]


class Model(BaseModel):
    id: str
    corpus_id: str
    is_current: bool
    parent_id: str | None = Field(description="The model that it was edited from, or took over from.")
    edit: Edit | None
    continued_from: str | None = Field(None, description="The model whose clusters its training started from.")
    algorithm: str
    k: int = Field(description="The number of clusters obtained. `options.k` is what was asked for.")
    options: ResolvedOptions
    encoder_revision: str | None
    dimensions: int = Field(description="The length of an embedding; 0 where the algorithm has none.")
    vocabulary_size: int
    metrics: dict[str, float] = Field(description="`acc`, `nmi`, `ami` and `ari` where labels exist, and others.")
    k_scores: list[KScore] = Field(description='For `k: "auto"`, each k that was tried. Higher is better.')
    history: list[dict[str, float]] = Field(description="Each epoch's mean of each loss term.")
    created_at: datetime

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls.model_validate(row._asdict() | row.report)


class ModelPage(Page[Model]):
    pass


@router.get("", response_model=ModelPage)
def list_models(
    database: Store,
    workspace: Workspace,
    corpus: OfCorpus = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with database.read() as connection:
        key = key_of_corpus(connection, workspace, corpus)
        return page(models.newest(connection, workspace, key, key_in(cursor), limit + 1), limit, Model.of)


@router.get("/{model_id}")
def get_model(model_id: str, database: Store, workspace: Workspace) -> Model:
    with database.read() as connection:
        return Model.of(found(models.find(connection, workspace, model_id), "model", model_id))


@router.delete("/{model_id}", status_code=204)
def delete_model(model_id: str, database: Store, workspace: Workspace) -> None:
    """A corpus's current model can be deleted only if it is its last."""
    with database.write() as connection:
        model = found(models.brief(connection, workspace, model_id), "model", model_id)
        corpus = found(corpora.lock(connection, model.corpus_key), "model", model_id)
        if corpus.model_key == model.key and models.count_of(connection, corpus.key) > 1:
            detail = f"{model.id} is its corpus's current model. First choose another with PATCH /corpora/{corpus.id}."
            raise ProblemError("model_is_current", detail)
        models.remove(connection, model.key)
    leftovers.remove_unused_fits(database)
    memory.forget()
