"""Puts the HTTP application together."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry, ProcessCollector

from app.access import Access
from app.dependencies import refuse_unknown_parameters
from app.errors import handle_errors
from app.guard import Guard
from app.limits import Limits
from app.observing import Observer
from app.openapi import complete_openapi
from app.page.serving import serve_page
from app.problems import MEDIA_TYPE
from app.routes import (
    additions,
    clusters,
    comparisons,
    confusion,
    corpora,
    diff,
    documents,
    duplicates,
    edits,
    embeddings,
    emerging,
    export,
    hierarchy,
    jobs,
    map,
    models,
    monitoring,
    predict,
    service,
    similar,
    topics,
    trends,
)
from store.database import Database

_ROUTES = (
    *(corpora, additions, jobs, models, clusters, topics, embeddings, similar, predict, documents, export),
    *(map, hierarchy, trends, emerging, duplicates, confusion, diff, edits, comparisons, service, monitoring),
)
_PROBLEM = {"description": "A problem.", "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}


def create_app(
    database: Database, wake: Callable[[], None], access: Access, limits: Limits, lifespan: Any = None
) -> FastAPI:
    """`wake` tells the workers that a job is waiting."""
    app = FastAPIOffline(
        title="Shoal",
        summary="Post a corpus, poll its job, then ask for clusters, topics, embeddings and similar documents.",
        version=version("shoal"),
        redoc_url=None,
        lifespan=lifespan,
        dependencies=[Depends(refuse_unknown_parameters)],
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.database, app.state.wake, app.state.limits = database, wake, limits
    app.state.metrics = CollectorRegistry()
    ProcessCollector(registry=app.state.metrics)
    for routes in _ROUTES:
        app.include_router(routes.router)
    serve_page(app)
    handle_errors(app)
    app.add_middleware(Guard, database=database, access=access, upload_mib=limits.upload_mib)
    app.add_middleware(Observer, registry=app.state.metrics)
    complete_openapi(app, needs_key=access.api_key is not None or access.is_public)
    return app
