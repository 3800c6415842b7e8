from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app import memory
from app.choosing import Chosen
from app.descriptions import sizes
from app.memory import remembered
from app.results import Answer, Result
from models.analyses.hierarchy import joins

router = APIRouter(tags=["results"])
_NAME_PARTS = 3


class Node(BaseModel):
    node: int = Field(description="Its place in `items`.")
    name: str
    size: int
    clusters: list[int] = Field(description="Those at or under it, the largest first. A leaf has one.")
    children: list[int] = Field(description="Two nodes, or none for a leaf.")
    distance: float = Field(description="Between its children, from 0 to 1. It never falls towards the root.")


class Hierarchy(Answer):
    items: list[Node] = Field(description="The clusters, then their joins from the closest on. The last is the root.")


@router.get("/hierarchy", response_model=Hierarchy)
def get_hierarchy(chosen: Chosen) -> Any:
    """A tree in which clusters that are hard to tell apart are joined first."""
    with chosen.open() as result:
        return result.answer(items=_nodes(result))


@remembered(16, memory.EVERYTHING)
def _nodes(result: Result) -> list[Node]:
    layer, size_of = result.layer, sizes(result)
    leaf_of = {cluster: leaf for leaf, cluster in enumerate(size_of)}
    nodes = [
        Node(node=leaf, name=layer.clusters[at].name, size=size_of[at], clusters=[at], children=[], distance=0)
        for at, leaf in leaf_of.items()
    ]
    choices = []
    for row in result.documents.runners_up():
        ranked = (layer.parts[each].cluster for each in (row.component, row.second, row.third) if each is not None)
        choices.append(([leaf_of[cluster] for cluster in dict.fromkeys(ranked)], row.documents))
    for *pair, distance, _ in joins(choices, len(nodes)).tolist():
        children = [nodes[int(child)] for child in pair]
        clusters = sorted([*children[0].clusters, *children[1].clusters], key=leaf_of.__getitem__)
        name = " · ".join(layer.clusters[cluster].name.split(", ")[0] for cluster in clusters[:_NAME_PARTS])
        size, numbers = sum(child.size for child in children), [child.node for child in children]
        nodes.append(
            Node(node=len(nodes), name=name, size=size, clusters=clusters, children=numbers, distance=distance)
        )
    return nodes
