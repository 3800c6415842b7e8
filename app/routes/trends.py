from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app import memory
from app.descriptions import sizes
from app.filtering import Filtered, require_column, require_times
from app.memory import remembered
from app.periods import Interval, first_days, period_numbers
from app.problems import ProblemError
from app.results import Answer, Chosen, Result
from store.database import Row
from store.filters import EVERYTHING, Filter
from store.tables import now

router = APIRouter(tags=["results"])
_MOST_COUNTS = 2_000_000
_MOST_PERIODS = 20_000
_Day = Annotated[str | None, Field(json_schema_extra={"format": "date"})]


class Period(BaseModel):
    start: _Day = Field(description="Its first day, in UTC; null for `interval=all`.")
    end: _Day = Field(description="Its last day.")
    total: int
    is_complete: bool = Field(description="False if it is not over, or the data or the filter cover only part of it.")


class Series(BaseModel):
    cluster: int | None = Field(description="Null for the documents that have none.")
    name: str | None
    value: str | None = Field(description="Of the column `by`; null for all values beyond `top`, or with no `by`.")
    total: int
    counts: list[int] = Field(description="One for each period.")
    shares: list[float] = Field(description="Of the period's documents with this value.")


class Trends(Answer):
    interval: Interval | Literal["all"]
    by: str | None
    periods: list[Period]
    items: list[Series] = Field(description="One for each value and cluster.")
    undated: int = Field(description="Documents that are in no period, because they have no time.")


@router.get("/trends", response_model=Trends)
def get_trends(
    chosen: Chosen,
    filtered: Filtered,
    interval: Annotated[
        Interval | Literal["all"] | None, Query(description="By default `week`, or `all` where there are no times.")
    ] = None,
    by: Annotated[str | None, Query(description="One of your columns, for a series for each of its values.")] = None,
    top: Annotated[int, Query(ge=1, le=1000, description="How many of the commonest values are kept apart.")] = 50,
) -> Any:
    """Each cluster's counts and shares in every period, empty ones too."""
    with chosen.open() as result:
        only = filtered.of(result)
        interval = interval or ("week" if result.corpus.layout["has_times"] else "all")
        if interval != "all":
            require_times(result)
        if by is not None:
            require_column(result, "by", by)
        # Shares are of all clusters, even where one is shown.
        rows = daily_counts(result, by, replace(only, members=None))
        counted = [row for row in rows if row.day or interval == "all"]
        periods, period_of = _periods(result, counted, interval, only)
        values, value_of = _values(counted, top) if by else ([None], [0] * len(counted))
        cluster_of = [result.layer.cluster_of(row.component, row.moved_to) for row in counted]
        clusters = {at: place for place, at in enumerate([*sizes(result), *[None] * (None in cluster_of)])}
        shape = len(values), len(clusters), len(periods)
        if np.prod(shape) > _MOST_COUNTS:
            cure = "Take a longer `interval`, a lower `top`, or `since` and `until`."
            raise ProblemError("invalid_request", f"The answer would have over {_MOST_COUNTS:,} counts. {cure}")
        counts = np.zeros(shape, int)
        cells = np.array([value_of, [clusters[at] for at in cluster_of], period_of], int)
        np.add.at(counts, tuple(cells), [row.documents for row in counted])
        shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).round(4)
        items = [
            {"cluster": cluster, "name": result.layer.name_of(cluster), "value": value}
            | {"total": int(counts[at, place].sum()), "counts": counts[at, place].tolist()}
            | {"shares": shares[at, place].tolist()}
            for at, value in enumerate(values)
            for cluster, place in clusters.items()
            if filtered.cluster in (None, cluster)
        ]
        totals = counts.sum(axis=(0, 1)).tolist()
        return result.answer(
            interval=interval,
            by=by,
            periods=[period | {"total": total} for period, total in zip(periods, totals, strict=True)],
            items=items,
            undated=sum(row.documents for row in rows) - sum(totals),
        )


@remembered(8, memory.EVERYTHING)
def daily_counts(result: Result, column: str | None, only: Filter) -> Sequence[Row]:
    return result.documents.by_day(column, only)


def _values(rows: Sequence[Row], top: int) -> tuple[list[str | None], list[int]]:
    """The values that get a series, and each row's place among them."""
    totals: Counter[str] = Counter()
    for row in rows:
        totals[row.value] += row.documents
    kept = {value: place for place, value in enumerate(sorted(totals, key=lambda each: (-totals[each], each))[:top])}
    return [*kept, *[None] * (len(totals) > top)], [kept.get(row.value, top) for row in rows]


def _periods(
    result: Result, rows: Sequence[Row], interval: Interval | Literal["all"], only: Filter
) -> tuple[list[dict[str, Any]], NDArray[np.int64]]:
    """From `since` or the corpus's first day to `until` or its last, and each row's place among them."""
    if interval == "all":
        return [{"start": None, "end": None, "is_complete": True}], np.zeros(len(rows), np.int64)
    days = [row.day for row in daily_counts(result, None, EVERYTHING) if row.day] + [row.day for row in rows]
    if not days:
        return [], np.zeros(0, np.int64)
    earliest, latest = np.array([min(days), max(days)], "datetime64[D]")
    first = np.datetime64(only.since.date()) if only.since else earliest
    last = np.datetime64((only.before - timedelta(microseconds=1)).date()) if only.before else latest
    lowest, highest = period_numbers(np.array([first, last]), interval)
    if highest - lowest >= _MOST_PERIODS:
        cure = "Take a longer `interval`, or `since` and `until`."
        raise ProblemError("invalid_request", f"{first} to {last} is over {_MOST_PERIODS:,} {interval}s. {cure}")
    bounds = first_days(np.arange(lowest, highest + 2), interval)
    covered = max(first, earliest), min(last, latest, np.datetime64(now().date() - timedelta(days=1)))
    periods = [
        {"start": str(start), "end": str(end), "is_complete": bool(covered[0] <= start and end <= covered[1])}
        for start, end in zip(bounds[:-1], bounds[1:] - np.timedelta64(1, "D"), strict=True)
    ]
    return periods, period_numbers(np.array([row.day for row in rows], "datetime64[D]"), interval) - lowest
