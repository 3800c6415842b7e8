"""A Parquet file's rows, as the values that JSON has."""

import base64
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

_BATCH_ROWS = 500
_BATCH_BYTES = 2**22


def read(path: str, most_rows: int) -> Iterator[Any]:
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True) as file:
        footer = file.metadata
        stated_bytes = sum(footer.row_group(group).total_byte_size for group in range(footer.num_row_groups))
        yield {"columns": file.schema_arrow.names, "rows": footer.num_rows}
        if footer.num_rows > most_rows:
            return
        rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES * footer.num_rows // max(stated_bytes, 1))
        for batch in file.iter_batches(rows, use_threads=False):
            yield list(zip(*map(_values, batch.columns), strict=True))


def _values(column: Any) -> list[Any]:
    readable = _readable(column.type)
    values: list[Any] = (column if readable == column.type else column.cast(readable, safe=False)).to_pylist()
    return values if _is_plain(readable) else list(map(_as_json, values))


def _readable(kind: Any) -> Any:
    """Python's times have no nanoseconds."""
    if getattr(kind, "unit", None) == "ns":
        if pa.types.is_timestamp(kind):
            return pa.timestamp("us", kind.tz)
        return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_readable(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_readable(kind.key_type), _readable(kind.item_type))
    if _is_list(kind) and (item := _readable(kind.value_type)) != kind.value_type:
        return pa.large_list(item)
    return kind


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not pa.types.is_map(kind)


def _is_plain(kind: Any) -> bool:
    if _is_list(kind) or pa.types.is_dictionary(kind):
        return _is_plain(kind.value_type)
    checks = pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_floating
    return any(check(kind) for check in checks)


def _as_json(value: Any) -> Any:
    match value:
        case None | str() | int() | float():
            return value
        case date() | time():
            return value.isoformat()
        case Decimal():
            return f"{value:f}"
        case bytes():
            # Older Spark, Hive and Impala write their strings as bytes.
            try:
                return value.decode()
            except UnicodeDecodeError:
                return base64.b64encode(value).decode()
        case dict():
            return {key: _as_json(item) for key, item in value.items()}
        case [tuple(), *_]:  # The pairs of a map.
            return {str(_as_json(key)): _as_json(item) for key, item in value}
        case list():
            return list(map(_as_json, value))
    return str(value)
