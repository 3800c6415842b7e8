"""Writes a table as Parquet."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

from app.exports.rows import Outlet, Rows, as_text

_ROW_GROUP_BYTES = 2**24
_ARROW_TYPES = {
    frozenset(["bool"]): "bool",
    frozenset(["int"]): "int64",
    frozenset(["int", "long"]): "int64",
    frozenset(["float"]): "float64",
    frozenset(["int", "float"]): "float64",
}


def as_parquet(table: Rows) -> Iterator[bytes]:
    """A column has one type, which its last cell can still change. So the rows wait in a temporary file.

    They are put there at once, while a full disk can still be answered with a problem.
    """
    with ExitStack() as scratch:
        spool = scratch.enter_context(tempfile.TemporaryFile())
        chunks = _write(table.header, _put_aside(table, spool), spool)
        weakref.finalize(chunks, scratch.pop_all().close)
    return chunks


def _write(header: list[str], kinds: list[set[str]], spool: IO[bytes]) -> Iterator[bytes]:
    # It takes 35 MB, which an API that never exports Parquet can spare.
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

    with spool:
        types = [_ARROW_TYPES.get(frozenset(found), "string") for found in kinds]
        is_mixed = [kind == "string" and not found <= {"str"} for kind, found in zip(types, kinds, strict=True)]
        schema, outlet, group = pa.schema(zip(header, types, strict=True)), Outlet(), []
        end = spool.tell()
        spool.seek(0)
        with pq.ParquetWriter(outlet, schema, compression="zstd") as writer:
            while spool.tell() < end:
                columns = zip(pickle.load(spool), is_mixed, strict=True)
                group.append(pa.record_batch([_texts(cells) if mixed else cells for cells, mixed in columns], schema))
                if spool.tell() == end or sum(batch.nbytes for batch in group) > _ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group.clear()
                    yield outlet.drain()
        yield outlet.drain()


def _put_aside(table: Rows, spool: IO[bytes]) -> list[set[str]]:
    """Returns the kinds of cell that each column holds."""
    kinds: list[set[str]] = [set() for _ in table.header]
    for batch in filter(None, table.batches()):
        columns = list(zip(*batch, strict=True))
        for found, cells in zip(kinds, columns, strict=True):
            found |= _kinds(cells)
        pickle.dump(columns, spool)
    spool.flush()
    return kinds


def _kinds(cells: Sequence[Any]) -> set[str]:
    kinds = {kind.__name__ for kind in set(map(type, cells))} - {"NoneType"}
    if "int" in kinds:
        largest = max(abs(cell) for cell in cells if type(cell) is int)
        if largest > 2**53:  # A float would round it.
            kinds.add("long" if largest < 2**63 else "huge")
    return kinds


def _texts(cells: Sequence[Any]) -> list[str | None]:
    return [None if cell is None else as_text(cell) for cell in cells]
