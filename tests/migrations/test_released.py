"""What a released Shoal stored still opens, and gives the answers that it gave.

Each file in released/ is a data folder's database with a request and answer list beside it. Never rewrite one: when
the schema or the fit format changes, add another.
"""

import json
import lzma
from pathlib import Path

import pytest

from tests.harness.service import Service, checked

RELEASED = Path(__file__).with_name("released")


def assert_holds(answer, earlier):
    """An answer may have gained fields, and its numbers may be rounded otherwise."""
    if isinstance(earlier, dict):
        for name, value in earlier.items():
            assert_holds(answer[name], value)
    elif isinstance(earlier, list):
        for item, earlier_item in zip(answer, earlier, strict=True):
            assert_holds(item, earlier_item)
    else:
        assert answer == (pytest.approx(earlier, abs=1e-3) if isinstance(earlier, float) else earlier)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_a_released_database_gives_its_answers(tmp_path, release):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/shoal.db").write_bytes(lzma.decompress((RELEASED / f"{release}.db.xz").read_bytes()))
    with Service(tmp_path) as service:
        for line in (RELEASED / f"{release}.jsonl").read_text().splitlines():
            method, path, body, earlier = json.loads(line)
            assert_holds(checked(service.http.request(method, path, json=body)), earlier)
