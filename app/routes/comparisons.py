"""Algorithms × k × seeds on one corpus."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, product
from statistics import fmean, stdev
from typing import Any, Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Connection

from app import memory
from app.dependencies import OfCorpus, Store, Wake, Workspace, found, key_of_corpus
from app.idempotency import Once
from app.limits import Limited
from app.paging import Cursor, Limit, Page, key_in, page
from app.problems import Problem
from app.routes.jobs import ACCEPTED, Status
from app.submission import JobOptions, validated
from store import comparisons, corpora, leftovers
from store.database import Row

router = APIRouter(tags=["comparisons"])
_MOST_RUNS = 500


class Entrant(BaseModel):
    model_config = ConfigDict(extra="forbid")

    algorithm: str
    params: dict[str, Any] = {}
    encoder: str = "auto"


class ComparisonRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    algorithms: list[str | Entrant] = Field(min_length=1, examples=[["nvtc", "lda", "kmeans"]])
    k: list[int | Literal["auto"]] = Field(["auto"], min_length=1, examples=[[10, 20]])
    seeds: list[int] = Field([0, 1, 2], min_length=1)
    language: str = "auto"
    stop_words: list[str] = []

    @model_validator(mode="after")
    def _few_enough(self) -> Self:
        if (runs := len(self.algorithms) * len(self.k) * len(self.seeds)) > _MOST_RUNS:
            raise ValueError(f"algorithms × k × seeds is {runs} runs. A comparison may have {_MOST_RUNS}")
        return self

    def runs(self) -> list[JobOptions]:
        """Without repeats, and with each setting's seeds side by side."""
        entrants = [{"algorithm": each} if isinstance(each, str) else each.model_dump() for each in self.algorithms]
        shared = self.model_dump(include={"language", "stop_words"})
        runs = (
            validated(JobOptions, entrant | shared | {"k": k, "seed": seed})
            for entrant, k, seed in product(entrants, self.k, self.seeds)
        )
        return list({run.model_dump_json(): run for run in runs}.values())


class Run(BaseModel):
    seed: int
    job_id: str
    status: Status
    model_id: str | None
    error: Problem | None


class Spread(BaseModel):
    mean: float
    std: float | None = Field(description="The sample standard deviation; null for one run.")
    min: float
    max: float
    runs: int


class Setting(Entrant):
    k: int | Literal["auto"]
    metrics: dict[str, Spread] = Field(description="Over the finished runs, with `k` as obtained and `seconds`.")
    runs: list[Run]


class Comparison(BaseModel):
    id: str
    corpus_id: str
    status: Status = Field(description="Once all runs have ended: `succeeded` only if all of them did.")
    jobs: dict[Status, int] = Field(description="How many runs have each status.")
    items: list[Setting]
    created_at: datetime

    @classmethod
    def of(cls, connection: Connection, row: Row) -> Self:
        runs = comparisons.runs(connection, row.key)
        jobs = Counter(run.status for run in runs)
        status = next(each for each in ("running", "queued", "failed", "cancelled", "succeeded") if jobs[each])
        status = "running" if status == "queued" and len(jobs) > 1 else status
        items = [_setting(list(same)) for _, same in groupby(runs, lambda run: run.request | {"seed": None})]
        return cls.model_validate(row._asdict() | {"status": status, "jobs": jobs, "items": items})


class ComparisonPage(Page[Comparison]):
    pass


def _setting(runs: Sequence[Row]) -> Setting:
    values: dict[str, list[float]] = {}
    for run in runs:
        if run.metrics is not None:
            seconds = (run.finished_at - run.started_at).total_seconds()
            for name, value in (run.metrics | {"k": run.k, "seconds": seconds}).items():
                values.setdefault(name, []).append(value)
    return Setting(
        **{name: runs[0].request[name] for name in ("algorithm", "params", "encoder", "k")},
        metrics={name: _spread(each) for name, each in values.items()},
        runs=[
            Run(
                seed=run.request["seed"],
                job_id=run.id,
                status=run.status,
                model_id=run.model_id,
                error=run.error and Problem.of(**run.error),
            )
            for run in runs
        ],
    )


def _spread(values: list[float]) -> Spread:
    std = stdev(values) if len(values) > 1 else None
    return Spread(mean=fmean(values), std=std, min=min(values), max=max(values), runs=len(values))


def _find(connection: Connection, workspace: int, comparison_id: str) -> Row:
    return found(comparisons.find(connection, workspace, comparison_id), "comparison", comparison_id)


@router.post("/corpora/{corpus_id}/comparisons", status_code=202, response_model=Comparison, responses={202: ACCEPTED})
def create_comparison(
    corpus_id: str,
    request: ComparisonRequest,
    database: Store,
    workspace: Workspace,
    wake: Wake,
    reply: Once,
    limits: Limited,
) -> Response:
    """Starts a job for each algorithm, k and seed. The corpus's current model stays."""
    runs = [limits.permitted(run) for run in request.runs()]
    with database.write() as connection:
        corpus = found(corpora.find_locked(connection, workspace, corpus_id), "corpus", corpus_id)
        for run in runs:
            run.check_corpus(corpus.document_count, corpus.layout["has_vectors"])
        limits.check_queue(connection, workspace, len(runs))
        comparison_id = comparisons.create(connection, corpus.key, [(run.for_training(), run.queue) for run in runs])
        comparison = Comparison.of(connection, _find(connection, workspace, comparison_id))
        response = reply.send(connection, corpus.key, 202, comparison, f"/comparisons/{comparison.id}")
    wake()
    return response


@router.get("/comparisons", response_model=ComparisonPage)
def list_comparisons(
    database: Store,
    workspace: Workspace,
    corpus: OfCorpus = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Any:
    """The newest first."""
    with database.read() as connection:
        key = key_of_corpus(connection, workspace, corpus)
        rows = comparisons.newest(connection, workspace, key, key_in(cursor), limit + 1)
        return page(rows, limit, lambda row: Comparison.of(connection, row))


@router.get("/comparisons/{comparison_id}")
def get_comparison(comparison_id: str, database: Store, workspace: Workspace) -> Comparison:
    """Means and spreads of the runs that have finished."""
    with database.read() as connection:
        return Comparison.of(connection, _find(connection, workspace, comparison_id))


@router.post("/comparisons/{comparison_id}/cancel")
def cancel_comparison(comparison_id: str, database: Store, workspace: Workspace) -> Comparison:
    """Ends the runs that have not finished."""
    with database.write() as connection:
        comparison = _find(connection, workspace, comparison_id)
        comparisons.cancel(connection, comparison.key)
        return Comparison.of(connection, comparison)


@router.delete("/comparisons/{comparison_id}", status_code=204)
def delete_comparison(comparison_id: str, database: Store, workspace: Workspace) -> None:
    """Deletes it with its jobs and models, except for a model that has been made current."""
    with database.write() as connection:
        comparison = _find(connection, workspace, comparison_id)
        corpus = found(corpora.lock(connection, comparison.corpus_key), "comparison", comparison_id)
        comparisons.remove(connection, comparison.key, corpus.model_key)
    leftovers.remove_unused_fits(database)
    memory.forget()
