"""Reads many rows in batches of about one size in memory, whether they are titles or books."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select

from store.database import Row

_BATCH_BYTES = 8_000_000
_FIRST_ROWS, _WEIGHED_ROWS = 8, 32


def in_batches(read: Callable[[Row | None, int], Sequence[Row]], most: int = 2000) -> Iterator[Sequence[Row]]:
    """`read` gives up to so many rows after that one. Each batch's length comes from the weight of the one before."""
    last, limit = None, min(_FIRST_ROWS, most)
    while rows := read(last, limit):
        weighed = [tuple(row) for row in rows[:: 1 + len(rows) // _WEIGHED_ROWS]]
        last, limit = rows[-1], min(most, 1 + _BATCH_BYTES * len(weighed) // len(pickle.dumps(weighed)))
        yield rows


def streamed(
    snapshot: Connection, rows: Select[*tuple[Any, ...]], values: Mapping[str, Any] | None = None
) -> Iterator[Sequence[Row]]:
    """Batches of one statement's rows. Postgres keeps a cursor only within a transaction."""
    result = snapshot.execute(rows, values, execution_options={"stream_results": True})
    return in_batches(lambda _, limit: result.fetchmany(limit))


def position_of(last: Row | None) -> int:
    """What the next batch's positions must exceed."""
    return -1 if last is None else int(last.position)
