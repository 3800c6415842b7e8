"""Fixing clusters by hand. Each edit makes a new model of the current one, which stays as it was."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from app.choosing import Chosen
from app.cleaning import CleanText, clean_json
from app.dependencies import Wake, found
from app.descriptions import sizes
from app.idempotency import Once, Reply
from app.limits import Limited
from app.problems import ProblemError
from app.results import Result
from app.routes.jobs import ACCEPTED, Job, read_job
from app.routes.models import Model
from app.submission import LONGEST_NAME
from models.fitted.layer import Layer
from models.metrics import after_regrouping
from models.options import MOST_CLUSTERS
from store import jobs, models
from store.records import NewModel

router = APIRouter(prefix="/edits", tags=["edits"])
_MOST_MOVED = 10_000
_MOST_PARTS = 100
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME), BeforeValidator(clean_json)
]


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Rename(_Edit):
    cluster: int
    name: Name = Field(examples=["Refunds"])


class Merge(_Edit):
    clusters: list[int] = Field(min_length=2, max_length=MOST_CLUSTERS, description="The first keeps its id.")
    name: Name | None = Field(None, description="By default the first name that a user gave, or else the first's.")


class Split(_Edit):
    cluster: int
    k: Annotated[int, Field(ge=2, le=_MOST_PARTS)] | Literal["auto"] = Field(2, description="How many parts.")


class Move(_Edit):
    document_ids: list[CleanText] = Field(min_length=1, max_length=_MOST_MOVED)
    cluster: int


@router.post("/rename", status_code=201, response_model=Model)
def rename_cluster(edit: Rename, chosen: Chosen, reply: Once) -> Response:
    """Gives a cluster a name, which it keeps through retraining."""
    with chosen.edit(reply.repeat_earlier) as result:
        result.members(edit.cluster)
        layer = _named(result.layer, edit.cluster, edit.name)
        return _publish(result, reply, layer, result.model.metrics, action="rename", clusters=[edit.cluster])


@router.post("/merge", status_code=201, response_model=Model)
def merge_clusters(edit: Merge, chosen: Chosen, reply: Once) -> Response:
    """Makes one cluster of several."""
    with chosen.edit(reply.repeat_earlier) as result:
        clusters = [result.members(cluster).cluster for cluster in dict.fromkeys(edit.clusters)]
        if len(clusters) < 2:
            raise ProblemError("invalid_request", "clusters: must name at least two different ones.")
        layer = result.layer.merged(clusters)
        layer = _named(layer, clusters[0], edit.name) if edit.name else layer
        return _publish(result, reply, layer, _rescored(result, layer), action="merge", clusters=clusters)


@router.post("/move", status_code=201, response_model=Model)
def move_documents(edit: Move, chosen: Chosen, reply: Once) -> Response:
    """Puts documents in a cluster. Predictions do not change."""
    with chosen.edit(reply.repeat_earlier) as result:
        result.members(edit.cluster)
        stored = result.documents.snippets_of(edit.document_ids)
        rows = [found(stored.get(name), "document", name) for name in edit.document_ids]
        layer = result.layer.moved({row.position: row.component for row in rows}, edit.cluster)
        return _publish(result, reply, layer, _rescored(result, layer), action="move", clusters=[edit.cluster])


@router.post("/split", status_code=202, response_model=Job, responses={202: ACCEPTED})
def split_cluster(edit: Split, chosen: Chosen, reply: Once, limits: Limited, wake: Wake) -> Response:
    """Starts a job that clusters a cluster's members. The largest part keeps the id."""
    with chosen.edit(reply.repeat_earlier) as result:
        size, parts = sizes(result)[result.members(edit.cluster).cluster], 2 if edit.k == "auto" else edit.k
        if size < parts:
            raise ProblemError(
                "k_too_large", f"Cluster {edit.cluster} has {size} documents, too few for {parts} parts."
            )
        model = result.model
        limits.check_queue(result.connection, chosen.workspace)
        job_id = jobs.create(
            result.connection, model.corpus_key, model.options, kind="split", request=edit.model_dump()
        )
        job = read_job(result.connection, chosen.workspace, job_id)
        response = reply.send(result.connection, model.corpus_key, 202, job, f"/jobs/{job.id}")
    wake()
    return response


@router.post("/undo", response_model=Model)
def undo_edit(chosen: Chosen, reply: Once, wake: Wake) -> Response:
    """Makes the model before the last edit current again. If that edit is a split still under way, cancels it."""
    with chosen.edit(reply.repeat_earlier) as result:
        if jobs.cancel_last_split(result.connection, result.model.corpus_key):
            return _send_current(result, reply, 200)
        if result.model.edit is None or result.model.parent_key is None:
            cure = f"To go back to an earlier model, use PATCH /corpora/{result.model.corpus_id}."
            raise ProblemError("nothing_to_undo", f"{result.model.id} is not an edit of a model that exists. {cure}")
        # The fit before a split may not have seen the latest documents.
        make_current = models.point_to if result.model.parent_fit_key == result.model.fit_key else models.make_current
        make_current(result.connection, result.model.corpus_key, result.model.parent_key)
        response = _send_current(result, reply, 200)
    wake()
    return response


def _named(layer: Layer, cluster: int, name: str) -> Layer:
    if twins := [other for other, part in layer.clusters.items() if part.name == name and other != cluster]:
        raise ProblemError("name_taken", f"Cluster {twins[0]} has that name. Choose another, or merge the two.")
    return layer.renamed(cluster, name)


def _rescored(result: Result, layer: Layer) -> dict[str, float]:
    labelled = result.documents.labelled() if result.corpus.layout["has_labels"] else []
    return after_regrouping(result.model.metrics, layer, labelled)


def _publish(result: Result, reply: Reply, layer: Layer, metrics: dict[str, float], **edit: Any) -> Response:
    parent = result.model
    new = NewModel(parent.fit_key, metrics, layer.parts, layer.moves, parent.key, edit)
    models.point_to(result.connection, parent.corpus_key, models.create(result.connection, parent.corpus_key, new).key)
    return _send_current(result, reply, 201)


def _send_current(result: Result, reply: Reply, status: int) -> Response:
    connection, corpus_key = result.connection, result.model.corpus_key
    model = Model.of(found(models.current(connection, corpus_key), "corpus", result.model.corpus_id))
    return reply.send(connection, corpus_key, status, model, f"/models/{model.id}")
