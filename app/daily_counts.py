"""How many documents each cluster has on each day, for trends and spikes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from app import memory
from app.memory import remembered
from app.periods import Days
from app.results import Result
from models.arrays import Integers
from store.filters import Breakdown, Filter


@dataclass(frozen=True)
class DailyCounts:
    """The arrays have an entry for each group of documents."""

    days: Days
    clusters: Integers
    """-1 for none."""
    values: Integers
    """Places in `names`."""
    documents: Integers
    names: list[str | None]
    """The column's values, the commonest first. None stands for all others, or for any where there is no column."""
    undated: int
    """Documents that were left out for having no time."""


@remembered(8, memory.EVERYTHING)
def daily_counts(result: Result, by: Breakdown, only: Filter) -> DailyCounts:
    rows = result.documents.by_day(by, only)
    counted = [row for row in rows if row[2] or not by.day]
    components, moves, days, values, documents = zip(*counted, strict=True) if counted else [()] * 5
    totals: Counter[str | None] = Counter([None] * (by.column is None))
    for value, count in zip(values, documents, strict=True):
        totals[value] += count
    names = sorted(totals, key=lambda name: (name is None, -totals[name], name))
    place_of = {name: place for place, name in enumerate(names)}
    clusters = map(result.layer.cluster_of, components, moves)
    return DailyCounts(
        days=np.array(days, "datetime64[D]"),
        clusters=np.array([-1 if cluster is None else cluster for cluster in clusters], np.int32),
        values=np.array([place_of[value] for value in values], np.int32),
        documents=np.array(documents, np.int32),
        names=names,
        undated=sum(row[4] for row in rows) - sum(documents),
    )
