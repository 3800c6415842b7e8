"""Calendar days, weeks from Monday, and months."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Interval = Literal["day", "week", "month"]
Days = NDArray[np.datetime64]
_A_MONDAY = np.datetime64("1970-01-05")


def period_numbers(days: Days, interval: Interval) -> NDArray[np.int64]:
    """Consecutive periods have consecutive numbers."""
    if interval == "month":
        return days.astype("datetime64[M]").astype(np.int64)
    return (days - _A_MONDAY).astype(np.int64) // (7 if interval == "week" else 1)


def first_days(numbers: NDArray[np.int64], interval: Interval) -> Days:
    if interval == "month":
        return numbers.astype("datetime64[M]").astype("datetime64[D]")
    return np.array(_A_MONDAY + (numbers * (7 if interval == "week" else 1)).astype("timedelta64[D]"))
