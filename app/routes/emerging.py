from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app import memory
from app.choosing import Chosen
from app.daily_counts import daily_counts
from app.descriptions import sizes
from app.memory import remembered
from app.results import Answer, Result, Snippet, snippets
from models.analyses.spikes import spikes
from models.options import TrainingOptions
from models.sampling import scattered
from store import fits
from store.filters import EVERYTHING, Breakdown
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
    daily = daily_counts(result, Breakdown(), EVERYTHING)
    # A mistyped year is not the latest day.
    real_days = daily.days[daily.days <= np.datetime64(now().date() + timedelta(days=1))]
    if not (until := until or (real_days.max().item() if len(real_days) else None)):
        return []
    clusters, span_of = list(sizes(result)), (np.array([until], "datetime64[D]") - daily.days).astype(int) // days
    counts = np.array(
        [
            np.bincount(daily.clusters[within] + 1, daily.documents[within], max(clusters) + 2)[1:][clusters]
            for within in (span_of == 0, (span_of > 0) & (span_of <= _SPANS_BEFORE))
        ],
        int,
    )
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
    from models.analyses.emerging import find_new_groups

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
