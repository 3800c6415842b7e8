"""Reads dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from app.uploads.decisions import DateOrder

# Seconds, then milli-, micro- or nanoseconds, or a fraction.
_UNIX_TIME = re.compile(r"(\d{9,10})((?:\d{3}){1,3}|\.\d+)?")
# As Unix milliseconds, 202612311830 would be in 1976.
_DIGITS_ONLY = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d\d|\d{4})\b")
_CLOCK = re.compile(
    r"""[T\ ,]+ (?:at\ )? (?P<hour>\d\d?) [:.] (?P<minute>\d\d) (?:[:.] (?P<second>\d\d (?:[.,]\d+)?))?
    \s? (?:(?P<half>[AP]) \.?M\.?)?
    \s? (?:UTC|GMT)? \s? (?:Z | (?P<sign>[+-]) (?P<hours>\d\d?) (?P<minutes>(?::?\d\d)*))?
    (?P<year>\ \d{4})? $""",
    re.IGNORECASE | re.VERBOSE,
)
# `fromisoformat` takes the 30 of 18.30 for a fraction of a second.
_DOTTED_CLOCK = re.compile(r"[T ]\d\d\.\d\d")
_OTHER_CLOCK = re.compile(r":|\dT\d|\d{9}")
_WEEKDAY_OR_ENDING = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b", re.I)
_PLAIN_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERED_DAYS = {"day_first": ("%d %m %Y", "%d %m %y"), "month_first": ("%m %d %Y", "%m %d %y"), None: ()}


def parse_time(cell: str, order: DateOrder | None) -> datetime | None:
    """The moment in UTC, or None if the cell is none. A time without an offset is taken to be in UTC."""
    try:
        if digits := _DIGITS_ONLY.fullmatch(cell):
            cell = f"{digits[1]}T{digits[2]}"
        elif unix := _UNIX_TIME.fullmatch(cell):
            return datetime.fromtimestamp(float(f"{unix[1]}.{(unix[2] or '').lstrip('.')}"), UTC)
        try:
            moment = datetime.fromisoformat(_to_iso(cell, order) if _DOTTED_CLOCK.search(cell) else cell)
        except ValueError:
            moment = datetime.fromisoformat(_to_iso(cell, order))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def has_time_of_day(cell: str) -> bool:
    """Of a cell that `parse_time` reads."""
    return bool(_CLOCK.search(cell) or _OTHER_CLOCK.search(cell))


def has_year_last(cell: str) -> bool:
    return _YEAR_LAST.match(cell) is not None


def find_date_order(cells: Iterable[str], usual: DateOrder | None = None) -> DateOrder | None:
    """The order that the dates show, or `usual` if they show neither or both."""
    shown: set[DateOrder] = set()
    separators = set()
    for date in filter(None, map(_YEAR_LAST.match, cells)):
        separators.add(date[2])
        if int(date[1]) > 12 >= int(date[3]):
            shown.add("day_first")
        elif int(date[3]) > 12 >= int(date[1]):
            shown.add("month_first")
    if not shown and not usual and separators == {"."}:
        return "day_first"  # The countries that write dates with dots put the day first.
    return shown.pop() if len(shown) == 1 else usual


def _to_iso(cell: str, order: DateOrder | None) -> str:
    if len(cell) > 60:
        raise ValueError(cell)
    clock = _CLOCK.search(cell)
    if not clock:
        return _day_to_iso(cell, order)
    day, hour = _day_to_iso(cell[: clock.start()] + (clock["year"] or ""), order), int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "Pp" else 0)
    offset = f"{clock['sign']}{clock['hours']:0>2}{clock['minutes']}" if clock["sign"] else ""
    return f"{day}T{hour:02}:{clock['minute']}:{clock['second'] or '00'}{offset}"


@lru_cache(maxsize=8192)  # strptime is slow, and a file has few distinct days.
def _day_to_iso(day: str, order: DateOrder | None) -> str:
    """Empty if it is no day."""
    parts = re.sub(r"[-/., ]+", " ", _WEEKDAY_OR_ENDING.sub("", day))
    for pattern in (*_ORDERED_DAYS[order], *_PLAIN_DAYS):
        with suppress(ValueError):
            return datetime.strptime(parts, pattern).date().isoformat()
    return ""
