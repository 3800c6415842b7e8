from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import memory
from app.descriptions import sizes
from app.memory import remembered
from app.results import Answer, Chosen, Result, Snippet, snippets
from app.routes.trends import daily_counts
from models.options import TrainingOptions
from models.sampling import scattered
from models.spikes import spikes
from store import fits
from store.filters import EVERYTHING
from store.tables import now

router = APIRouter(tags=["results"])
_SPANS_BEFORE = 8
_MOST_ADDED = _MOST_KNOWN = 5000
_OPENING_CHARACTERS = 10_000
_EXAMPLES = 5


class Spike(BaseModel):
    cluster: int
    name: str
    since: date
    until: date
    count: int = Field(description="Its documents in those days.")
    expected: float = Field(description="Had it kept step with the other clusters.")


class NewGroup(BaseModel):
    name: str
    words: list[str]
    size: int
    document_ids: list[str] = Field(description="The most typical first.")
    examples: list[Snippet]


class Emerging(Answer):
    spikes: list[Spike] = Field(description="The clearest first; none where the documents have no times.")
    groups: list[NewGroup] = Field(description="Subjects among the added documents that training did not meet.")
    examined: int = Field(description=f"The documents added since training, up to the latest {_MOST_ADDED:,}.")


@router.get("/emerging", response_model=Emerging)
def get_emerging(
    chosen: Chosen,
    days: Annotated[int, Query(ge=1, le=366, description="How many days a spike is sought in.")] = 7,
    until: Annotated[date | None, Query(description="The last of them; by default the latest document's.")] = None,
) -> Any:
    """Clusters that have suddenly grown, and new subjects that no cluster stands for."""
    with chosen.open() as result:
        groups, examined = _new_groups(result)
        return result.answer(spikes=_spikes(result, days, until), groups=groups, examined=examined)


def _spikes(result: Result, days: int, until: date | None) -> list[Spike]:
    rows = [(date.fromisoformat(row.day), row) for row in daily_counts(result, None, EVERYTHING) if row.day]
    # A mistyped year is not the latest day.
    until = until or max((day for day, _ in rows if day <= now().date() + timedelta(days=1)), default=None)
    if until is None:
        return []
    clusters = list(sizes(result))
    place_of, counts = {cluster: place for place, cluster in enumerate(clusters)}, np.zeros((2, len(clusters)), int)
    for day, row in rows:
        span, cluster = (until - day).days // days, result.layer.cluster_of(row.component, row.moved_to)
        if 0 <= span <= _SPANS_BEFORE and cluster is not None:
            counts[min(span, 1), place_of[cluster]] += row.documents
    found, expected = spikes(*counts)
    return [
        Spike(
            cluster=clusters[at],
            name=result.layer.clusters[clusters[at]].name,
            since=until - timedelta(days=days - 1),
            until=until,
            count=counts[0, at],
            expected=round(expected[at], 1),
        )
        for at in found
    ]


@remembered(16, memory.ASSIGNMENTS)
def _new_groups(result: Result) -> tuple[list[NewGroup], int]:
    positions = result.placements.positions
    is_added = positions >= result.model.trained_until
    if not is_added.any():
        return [], 0
    from models.emerging import find_new_groups

    added = result.documents.openings(positions[is_added][-_MOST_ADDED:].tolist(), _OPENING_CHARACTERS)
    known = result.documents.openings(scattered(positions[~is_added])[:_MOST_KNOWN].tolist(), _OPENING_CHARACTERS)
    asked = fits.options(result.connection, result.model.fit_key)
    options = TrainingOptions(language=asked["language"], stop_words=asked["stop_words"])
    fit = np.array([bool(row.fits) for row in added])
    groups = []
    for group in find_new_groups([row.text for row in added], fit, [row.text for row in known], options):
        wanted = [added[row].position for row in group.rows]
        stored = result.documents.snippets_at(wanted)
        rows = [stored[position] for position in wanted if position in stored]
        ids, examples = [row.id for row in rows], snippets(rows[:_EXAMPLES])
        groups.append(NewGroup(name=group.name, words=group.words, size=len(rows), document_ids=ids, examples=examples))
    return groups, len(added)
