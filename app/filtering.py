"""The query parameters that narrow a route to some of the documents."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import Depends, Query

from app import memory
from app.memory import remembered
from app.problems import ProblemError
from app.results import Result
from app.uploads.times import has_time_of_day, parse_time
from models.arrays import Integers
from store.filters import EVERYTHING, Filter

_KEYWORD = re.compile(r'"([^"]+)"|([^\s"]+)')
_LISTED_COLUMNS = 30
_LAST_DAY = datetime(9999, 12, 30, tzinfo=UTC)


@dataclass(frozen=True)
class FilterChoice:
    cluster: int | None
    since: str | None
    until: str | None
    where: list[str]
    keywords: str
    fits: bool | None

    def of(self, result: Result) -> Filter:
        values: dict[str, tuple[str, ...]] = {}
        for condition in self.where:
            column = max((name for name in _columns(result) if condition.startswith(f"{name}=")), key=len, default=None)
            if column is None:
                raise _unknown_column(result, f"where: {condition[:100]!r} is not COLUMN=VALUE with a column")
            values[column] = *values.get(column, ()), condition[len(column) + 1 :]
        if self.since or self.until:
            require_times(result)
        return Filter(
            members=None if self.cluster is None else result.members(self.cluster),
            since=_time("since", self.since) if self.since else None,
            before=_end_of(self.until) if self.until else None,
            values=tuple(values.items()),
            keywords=tuple(phrase or word for phrase, word in _KEYWORD.findall(self.keywords)),
            fits=self.fits,
        )


@remembered(16, memory.EVERYTHING)
def matching(result: Result, only: Filter) -> Integers | None:
    """The documents' positions; None where all match."""
    return None if only == EVERYTHING else result.documents.placements(only).positions


def _end_of(until: str) -> datetime:
    """The first moment after it. A date stands for its whole day."""
    step = timedelta(microseconds=1) if has_time_of_day(until) else timedelta(days=1)
    return min(_time("until", until), _LAST_DAY) + step


def require_column(result: Result, parameter: str, column: str) -> None:
    if column not in _columns(result):
        raise _unknown_column(result, f"{parameter}: {column[:100]!r} is not a column")


def require_times(result: Result) -> None:
    if not result.corpus.layout["has_times"]:
        raise ProblemError("no_times", "The documents have no times. Send them again with `time` or `time_column`.")


def _columns(result: Result) -> list[str]:
    layout = result.corpus.layout
    return [*layout["columns"], *["label"] * layout["has_labels"]]


def _unknown_column(result: Result, fault: str) -> ProblemError:
    names = ", ".join(map(repr, _columns(result)[:_LISTED_COLUMNS])) or "none"
    return ProblemError("unknown_column", f"{fault} of this corpus, which has {names}.")


def _time(parameter: str, written: str) -> datetime:
    if not (time := parse_time(written.strip(), None)):
        raise ProblemError("invalid_request", f"{parameter}: must be like 2026-12-31 or 2026-12-31T18:30:00Z.")
    return time


async def _choice(
    cluster: Annotated[int | None, Query(description="Only this cluster's members.")] = None,
    since: Annotated[str | None, Query(max_length=50, description="From this date or time on.")] = None,
    until: Annotated[str | None, Query(max_length=50, description="Up to this date or time, included.")] = None,
    where: Annotated[
        list[str] | None,
        Query(max_length=100, description="COLUMN=VALUE. Repeat it for more columns, or for other values of one."),
    ] = None,
    q: Annotated[
        str, Query(max_length=200, description='Words or "phrases" that the text must all hold, in any case.')
    ] = "",
    fits: Annotated[bool | None, Query(description="Only documents with this `fits`.")] = None,
) -> FilterChoice:
    return FilterChoice(cluster, since, until, where or [], q, fits)


Filtered = Annotated[FilterChoice, Depends(_choice)]
