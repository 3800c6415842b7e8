from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.choosing import Chosen
from app.dependencies import found
from app.descriptions import sizes
from app.problems import ProblemError
from app.results import Answer, Result
from models.fitted.lineage import difference
from store import models

router = APIRouter(tags=["results"])


class ClusterSize(BaseModel):
    id: int
    name: str
    size: int


class Kept(BaseModel):
    before: ClusterSize
    after: ClusterSize


class SplitUp(BaseModel):
    before: ClusterSize
    after: list[ClusterSize]


class Merged(BaseModel):
    before: list[ClusterSize]
    after: ClusterSize


class Flow(BaseModel):
    before: int
    after: int
    documents: int


class Diff(Answer):
    from_model_id: str
    kept: list[Kept] = Field(description="Ids that both models have.")
    appeared: list[ClusterSize]
    vanished: list[ClusterSize]
    split: list[SplitUp]
    merged: list[Merged]
    flows: list[Flow] = Field(description="How many documents each pair of clusters shares.")
    same_cluster_share: float = Field(description="Of the documents with a cluster in both, those that keep its id.")
    information_distance: float = Field(description="0 for the same grouping under any ids, 1 for an unrelated one.")


@router.get("/diff", response_model=Diff)
def diff_models(
    chosen: Chosen,
    earlier_id: Annotated[
        str | None, Query(alias="from", description="A model of the same corpus; by default the one this replaced.")
    ] = None,
) -> Any:
    """What appeared, vanished, split and merged between two models."""
    with chosen.open() as later:
        earlier = _earlier(later, chosen.workspace, earlier_id)
        old, new = _clusters(earlier), _clusters(later)
        before = earlier.placements.at(later.placements.positions, earlier.clusters)
        change = difference(sorted(old), sorted(new), before, later.clusters)
        return later.answer(
            from_model_id=earlier.model.id,
            kept=[Kept(before=old[cluster], after=new[cluster]) for cluster in change.kept],
            appeared=[new[cluster] for cluster in change.appeared],
            vanished=[old[cluster] for cluster in change.vanished],
            split=[SplitUp(before=old[one], after=[new[at] for at in parts]) for one, parts in change.split.items()],
            merged=[Merged(before=[old[at] for at in parts], after=new[one]) for one, parts in change.merged.items()],
            flows=[Flow(before=source, after=target, documents=count) for source, target, count in change.flows],
            same_cluster_share=change.same_cluster_share,
            information_distance=change.information_distance,
        )


def _earlier(later: Result, workspace: int, model_id: str | None) -> Result:
    model_id = model_id or found(models.find(later.connection, workspace, later.model.id), "model", model_id).parent_id
    if model_id is None:
        raise ProblemError("invalid_request", f"from: is needed, since {later.model.id} replaced no model that exists.")
    model = found(models.brief(later.connection, workspace, model_id), "model", model_id)
    if model.corpus_key != later.model.corpus_key:
        raise ProblemError("invalid_request", f"from: {model_id} is of another corpus. Choose one of this corpus's.")
    return Result(model, later.connection)


def _clusters(result: Result) -> dict[int, ClusterSize]:
    parts = result.layer.clusters
    return {at: ClusterSize(id=at, name=parts[at].name, size=size) for at, size in sizes(result).items()}
