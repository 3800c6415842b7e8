import pytest
from sqlalchemy import select

from store import corpora
from store import tables as t
from store.batches import streamed
from tests.harness.rows import add_corpus


@pytest.mark.parametrize(("length", "count", "longest"), [(10, 5000, 2000), (30_000, 700, 267), (900_000, 30, 9)])
def test_batches_hold_each_row_once_and_about_eight_megabytes(database, length, count, longest):
    key = add_corpus(database, ready=False, size=1)
    corpora.load(database, key, [[(f"n{row}", None, None, "x" * length, {}, None) for row in range(count)]])
    position = t.documents.c.position
    with database.snapshot() as snapshot:
        batches = list(streamed(snapshot, select(position, t.documents.c.text).where(position > 0).order_by(position)))
    assert [row.position for batch in batches for row in batch] == list(range(1, count + 1))
    assert max(map(len, batches)) == longest
