from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app.choosing import Chosen
from app.daily_counts import daily_counts
from app.descriptions import sizes
from app.filtering import Filtered, require_column, require_times
from app.periods import Days, Interval, first_days, period_numbers
from app.problems import ProblemError
from app.results import Answer, Result
from store.filters import EVERYTHING, Breakdown, Filter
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
        only = replace(only, members=None)
        daily = daily_counts(result, Breakdown(interval != "all", by, top if by else 0), only)
        periods, period_of = _periods(result, daily.days, interval, only)
        clusters = {at: place for place, at in enumerate([*sizes(result), *[None] * (-1 in daily.clusters)])}
        shape = len(daily.names), len(clusters), len(periods)
        if np.prod(shape) > _MOST_COUNTS:
            cure = "Take a longer `interval`, a lower `top`, or `since` and `until`."
            raise ProblemError("invalid_request", f"The answer would have over {_MOST_COUNTS:,} counts. {cure}")
        counts = np.zeros(shape, int)
        ids, id_of = np.unique(daily.clusters, return_inverse=True)
        places = np.array([clusters[None if at < 0 else at] for at in ids.tolist()], int)
        np.add.at(counts, (daily.values, places[id_of], period_of), daily.documents)
        shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).round(4)
        items = [
            {"cluster": cluster, "name": result.layer.name_of(cluster), "value": value}
            | {"total": int(counts[at, place].sum()), "counts": counts[at, place].tolist()}
            | {"shares": shares[at, place].tolist()}
            for at, value in enumerate(daily.names)
            for cluster, place in clusters.items()
            if filtered.cluster in (None, cluster)
        ]
        totals = counts.sum(axis=(0, 1)).tolist()
        return result.answer(
            interval=interval,
            by=by,
            periods=[period | {"total": total} for period, total in zip(periods, totals, strict=True)],
            items=items,
            undated=daily.undated,
        )


def _periods(
    result: Result, days: Days, interval: Interval | Literal["all"], only: Filter
) -> tuple[list[dict[str, Any]], NDArray[np.int64]]:
    """From `since` or the corpus's first day to `until` or its last, and each day's place among them."""
    if interval == "all":
        return [{"start": None, "end": None, "is_complete": True}], np.zeros(len(days), np.int64)
    all_days = days if only == EVERYTHING else np.append(days, daily_counts(result, Breakdown(), EVERYTHING).days)
    if not len(all_days):
        return [], np.zeros(0, np.int64)
    earliest, latest = all_days.min(), all_days.max()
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
    return periods, period_numbers(days, interval) - lowest
