from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import memory
from app.choosing import Chosen
from app.descriptions import sizes
from app.memory import remembered
from app.problems import ProblemError
from app.results import Answer, Result

router = APIRouter(tags=["results"])


class ConfusionRow(BaseModel):
    cluster: int | None = Field(description="Null for the documents that have none.")
    name: str | None
    counts: list[int] = Field(description="One for each of `labels`.")


class Confusion(Answer):
    labels: list[str] = Field(description="The commonest first.")
    items: list[ConfusionRow]


@router.get("/confusion", response_model=Confusion)
def get_confusion(
    chosen: Chosen, top: Annotated[int, Query(ge=1, le=1000, description="The most labels.")] = 200
) -> Any:
    """How many documents of each label each cluster has."""
    with chosen.open() as result:
        if not result.corpus.layout["has_labels"]:
            raise ProblemError("not_supported", "The documents have no labels. Send them with `label`.")
        counts, totals = _counts(result)
        labels = sorted(totals, key=lambda label: (-totals[label], label))[:top]
        clusters = [*sizes(result), *[None] * any(cluster is None for cluster, _ in counts)]
        items = [
            ConfusionRow(cluster=at, name=result.layer.name_of(at), counts=[counts[at, label] for label in labels])
            for at in clusters
        ]
        return result.answer(labels=labels, items=items)


@remembered(8, memory.EVERYTHING)
def _counts(result: Result) -> tuple[Counter[tuple[int | None, str]], Counter[str]]:
    """By cluster and label, and by label."""
    counts: Counter[tuple[int | None, str]] = Counter()
    totals: Counter[str] = Counter()
    for row in result.documents.by_label():
        if row.label is not None:
            counts[result.layer.cluster_of(row.component, row.moved_to), row.label] += row.documents
            totals[row.label] += row.documents
    return counts, totals
