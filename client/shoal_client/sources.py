"""Lists and data frames travel as JSON Lines, so that the service chooses their columns as it does a file's."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol, TypeAlias

from shoal_client.files import File
from shoal_client.schemas import Document
from shoal_client.transport import as_json

RESULT_COLUMNS = "cluster", "cluster_name", "confidence", "fits"


class Frame(Protocol):
    """Of pandas or polars, neither of which is imported unless the user has."""

    @property
    def columns(self) -> Any: ...


Source: TypeAlias = File | Frame | Iterable[str | Mapping[str, Any] | None]


def frame_of(source: Any) -> Any:
    """None unless it is a data frame, or one of its columns."""
    kind = type(source)
    if _is_polars(source) or hasattr(kind, "itertuples"):
        return source
    if hasattr(kind, "to_frame"):
        return source.to_frame(name="text")
    return source.collect() if hasattr(kind, "collect_schema") else None


def is_file(source: Any) -> bool:
    content = source[1] if isinstance(source, tuple) and len(source) == 2 else None
    is_named = isinstance(content, bytes) or hasattr(content, "read")
    return is_named or isinstance(source, str | os.PathLike) or (hasattr(source, "read") and frame_of(source) is None)


def rows_of(source: Any) -> Iterator[dict[str, Any]]:
    """Of anything but a file."""
    if (frame := frame_of(source)) is not None:
        return _rows(frame)
    if isinstance(source, bytes | Mapping) or hasattr(source, "columns"):
        raise TypeError("Pass a path, (name, bytes), a pandas or polars frame, or a list of texts or dictionaries.")
    return (dict(item) if isinstance(item, Mapping) else {"text": item} for item in source)


def is_document(row: dict[str, Any]) -> bool:
    return {"text"} <= row.keys() <= Document.__annotations__.keys()


@contextmanager
def as_file(source: Any) -> Iterator[File]:
    if is_file(source):
        yield source
        return
    encode = json.JSONEncoder(default=as_json).encode
    with tempfile.TemporaryFile() as file:
        file.writelines(f"{encode(row)}\n".encode() for row in rows_of(source))
        file.flush()
        yield "documents.jsonl", file


def joined(frame: Any, rows: Iterable[Mapping[str, Any]]) -> Any:
    """A copy with the results' columns. One of the user's with such a name is renamed, as in an export."""
    columns: dict[str, list[Any]] = {name: [] for name in RESULT_COLUMNS}
    for row in rows:
        for name, cells in columns.items():
            cells.append(row[name])
    names = {name: _free_name(name, frame.columns) for name in RESULT_COLUMNS if name in frame.columns}
    if _is_polars(frame):
        import polars as pl

        kinds = pl.Int64, pl.String, pl.Float64, pl.Boolean
        added = pl.DataFrame(columns, dict(zip(RESULT_COLUMNS, kinds, strict=True)))
        return frame.rename(names).hstack(added)
    return frame.rename(columns=names).assign(**columns).astype({"cluster": "Int64", "confidence": "float64"})


def _is_polars(frame: Any) -> bool:
    return hasattr(type(frame), "iter_rows")


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise ValueError("Two of the frame's columns have one name. Rename or drop one.")
    for cells in frame.iter_rows() if _is_polars(frame) else frame.itertuples(index=False, name=None):
        yield dict(zip(names, cells, strict=True))


def _free_name(name: str, taken: Any) -> str:
    while name in taken:
        name = f"original_{name}"
    return name
