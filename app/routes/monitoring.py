"""What an operator's probes ask."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field

from app.dependencies import Store, Workspace
from app.downloads import download_of
from app.problems import ProblemError
from store import jobs, workers
from store.database import Database
from store.tables import DEFAULT_WORKSPACE, now

router = APIRouter(tags=["service"])
_HEALTH_SECONDS = 3


class Health(BaseModel):
    status: Literal["ok", "no_workers"] = Field(description="With no worker for a queue, its jobs are taken but wait.")
    workers: dict[str, int] = Field(description="How many serve each queue.", examples=[{"cpu": 2, "gpu": 1}])


@router.get("/health")
async def get_health(
    database: Store,
    require: Annotated[Literal["workers"] | None, Query(description="Makes missing workers a 503 too.")] = None,
) -> Health:
    """200 when the service can take and answer requests, else 503 with the reason."""
    try:
        # On asyncio's threads, since a frozen database holds up all of FastAPI's.
        counts = await asyncio.wait_for(asyncio.to_thread(_workers_by_queue, database), _HEALTH_SECONDS)
    except TimeoutError:
        raise ProblemError("database_unavailable", f"The database gave no answer in {_HEALTH_SECONDS} s.") from None
    unserved = [queue for queue, count in counts.items() if not count]
    if unserved and require:
        raise ProblemError("no_workers", f"No worker serves the {unserved[0]} queue. Start one with `shoal worker`.")
    return Health(status="no_workers" if unserved else "ok", workers=counts)


@router.get("/metrics", response_class=Response, responses=download_of({"text": "text/plain"}))
def get_metrics(request: Request, database: Store, workspace: Workspace) -> Response:
    """For Prometheus: this process's requests, and the jobs and workers of the whole service."""
    if workspace != DEFAULT_WORKSPACE:
        raise ProblemError("forbidden", "The metrics cover all workspaces. Use a key of the default one.")
    content = generate_latest(request.app.state.metrics) + generate_latest(_Work(database))
    return Response(content, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _workers_by_queue(database: Database) -> dict[str, int]:
    with database.read() as connection:
        alive = workers.alive(connection)
    return {queue: sum(queue in worker.queues for worker in alive) for queue in jobs.QUEUES}


@dataclass
class _Work(Collector):
    database: Database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        stored = GaugeMetricFamily("shoal_jobs", "Jobs in the database.", labels=["kind", "queue", "status"])
        failures = GaugeMetricFamily("shoal_job_failures", "Attempts of theirs that failed.")
        oldest = GaugeMetricFamily("shoal_oldest_queued_job_seconds", "How long ago it was accepted.")
        alive = GaugeMetricFamily("shoal_workers", "Workers that are alive.", labels=["queue"])
        with self.database.read() as connection:
            rows = jobs.tally(connection)
        for row in rows:
            stored.add_metric([row.kind, row.queue, row.status], row.jobs)
        failures.add_metric([], sum(row.failures for row in rows))
        waits = ((now() - row.oldest).total_seconds() for row in rows if row.status == "queued")
        oldest.add_metric([], max(waits, default=0))
        for queue, count in _workers_by_queue(self.database).items():
            alive.add_metric([queue], count)
        yield from (stored, failures, oldest, alive)
