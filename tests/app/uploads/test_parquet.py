import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa

from app.uploads import packing
from app.uploads.binary import tables
from tests.app.uploads.reading import read, refusal
from tests.app.uploads.writing import parquet

NOON = 1_798_718_400 * 10**9 + 1  # Of 31 December 2026 in UTC, and a nanosecond.
KINDS = {
    "whole": (2**62 + 1, pa.int64(), 2**62 + 1),
    "real": (0.5, pa.float32(), 0.5),
    "flag": (True, pa.bool_(), True),
    "money": (Decimal("12.50"), pa.decimal128(9, 2), "12.50"),
    "category": ("web", pa.dictionary(pa.int8(), pa.string()), "web"),
    "day": (date(2026, 1, 2), pa.date32(), "2026-01-02"),
    "clock": (time(9, 30), pa.time64("ns"), "09:30:00"),
    "wait": (timedelta(hours=2), pa.duration("ns"), "2:00:00"),
    "spelled": ("café".encode(), pa.binary(), "café"),
    "raw": (b"\xff\0", pa.binary(), "/wA="),
    "key": (uuid.UUID(int=1).bytes, pa.uuid(), str(uuid.UUID(int=1))),
    "tags": (["a", None], pa.large_list(pa.string()), ["a", None]),
    "events": ([{"at": NOON}], pa.list_(pa.struct({"at": pa.timestamp("ns")})), [{"at": "2026-12-31T12:00:00"}]),
    "counts": ([(1, 2)], pa.map_(pa.int8(), pa.int8()), {"1": 2}),
    "nothing": (None, pa.null(), None),
}


def test_every_type_of_column_becomes_json():
    columns = {
        "id": [1042, 1043, None],
        "text": ["My parcel is late", None, None],
        "created": pa.array([NOON, None, None], pa.timestamp("ns", "Asia/Tokyo")),
        "embedding": pa.array([[0.5, 1], [0, 2], None], pa.list_(pa.float32())),
        **{name: pa.array([value, None, None], kind) for name, (value, kind, _) in KINDS.items()},
    }
    (full, bare), report = read(parquet(columns), "file.parquet")
    assert (full.id, full.time, full.embedding) == ("1042", datetime(2026, 12, 31, 12, tzinfo=UTC), [0.5, 1.0])
    assert full.metadata == {"created": "2026-12-31T21:00:00+09:00"} | {name: kind[2] for name, kind in KINDS.items()}
    assert (bare.text, bare.time, set(bare.metadata.values())) == (None, None, {None})
    assert (report.format, report.place, report.skipped_count, report.warnings) == ("parquet", "row", 1, [])


def test_an_embedding_may_have_a_fixed_length():
    embeddings = pa.array([[1, 2]], pa.list_(pa.float32(), 2))
    assert read(parquet({"text": ["a"], "embedding": embeddings}), "blob")[0][0].embedding == [1.0, 2.0]


def test_a_damaged_or_encrypted_file_says_so():
    content = parquet({"text": [f"text {number}" for number in range(99)]})
    assert refusal(content[:-20], "f.parquet").startswith("unreadable_file: 'f.parquet' is damaged")
    assert refusal(content[:20] + bytes(99) + content[119:], "f.parquet").startswith("unreadable_file")
    assert refusal(b"PARE" + content[4:-4] + b"PARE", "f.parquet").endswith("without a password.")


def test_limits(monkeypatch):
    content = parquet({"text": ["long " * 2000] * 1000})
    monkeypatch.setattr(packing, "ALWAYS_ALLOWED_BYTES", 0)
    assert refusal(content, "f.parquet").startswith("too_large: 'f.parquet' unpacks to over")
    monkeypatch.setattr(tables, "MOST_ROWS", 999)
    assert refusal(content, "f.parquet").startswith("too_large: 'f.parquet' has over 999 rows")
