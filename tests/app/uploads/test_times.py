from datetime import UTC, datetime

import pytest

from tests.app.uploads.reading import read, refusal

DAY = datetime(2026, 12, 31, tzinfo=UTC)
EVENING = DAY.replace(hour=18, minute=30)


def table(*cells: str, name: str = "created") -> str:
    return f"{name};text\n" + "".join(f"{cell};some words\n" for cell in cells)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, DAY) for cell in ("2026-12-31", "31.12.2026", "12/31/2026", "31/12/26", "2026/12/31", "31-Dec-26")),
        ("December 31, 2026", DAY),
        ("12/31/2026 12:00 AM", DAY),
        ("2026-12-31T18:30:00Z", EVENING),
        ("2026-12-31 18:30:00 UTC", EVENING),
        ("2027-01-01T03:30+09:00", EVENING),
        ("31.12.2026 19:30 +0100", EVENING),
        ("12/31/2026 6:30 pm", EVENING),
        ("Thu, 31 Dec 2026 18:30:00 GMT", EVENING),
        ("Thursday, December 31st, 2026 at 6:30 p.m.", EVENING),
        ("2026/12/31 7:30:00 PM GMT+1", EVENING),
        ("Thu Dec 31 13:00:00 -0530 2026", EVENING),
        ("31.12.2026 18.30", EVENING),
        ("2026-12-31 18.30", EVENING),
        ("2026-12-31T18.30.00Z", EVENING),
        ("1 Sept 2026", DAY.replace(month=9, day=1)),
        *((cell, EVENING) for cell in ("202612311830", "20261231183000", "1798741800000000", "1798741800000000000")),
        ("1798741800", EVENING),
        ("1798741800500", EVENING.replace(microsecond=500_000)),
    ],
)
def test_each_spelling_gives_the_same_time(cell: str, expected: datetime) -> None:
    (document,), _ = read(table(cell))
    assert (document.time, document.metadata) == (expected, {"created": cell})
    assert document.time
    assert document.time.tzinfo is UTC


def test_one_date_far_down_settles_the_order() -> None:
    documents, report = read(table(*["01/02/2026"] * 600, "13/02/2026"))
    assert (documents[0].time, report.date_order) == (datetime(2026, 2, 1, tzinfo=UTC), "day_first")


def test_dates_with_dots_put_the_day_first() -> None:
    assert read(table("01.02.2026"))[0][0].time == datetime(2026, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize("cells", [["01/02/2026"], ["01/02/2026", "13/02/2026", "02/13/2026"]])
def test_day_and_month_are_never_guessed(cells: list[str]) -> None:
    documents, report = read(table(*cells))
    assert (documents[0].time, documents[0].metadata, report.time_column) == (None, {"created": "01/02/2026"}, None)
    assert "date_order=day_first" in report.warnings[0]
    assert refusal(table(*cells), time_column="created").startswith("ambiguous_file: The dates in 'created'")
    assert read(table(*cells), date_order="month_first")[0][0].time == datetime(2026, 1, 2, tzinfo=UTC)


@pytest.mark.parametrize("cell", ["soon", "2026-02-30", "0001-01-01T00:00+01:00", "2026-12-31 10:00 EST", "10:00"])
def test_a_bad_time_fails_only_a_column_that_the_user_named(cell: str) -> None:
    content = table("2026-12-31", "2026-12-31", "", cell)
    documents, report = read(content)
    assert [d.time for d in documents] == [DAY, DAY, None, None]
    assert report.warnings[0].startswith(f"Line 5 ({cell!r})")
    assert refusal(content, time_column="created").startswith(f"invalid_document: Line 5 has {cell!r}")


@pytest.mark.parametrize(
    ("cell", "column"), [("2026-12-31", "x"), ("20261231", None), ("1798741800", None), ("4.2.10", None)]
)
def test_without_a_telling_name_only_plain_dates_are_times(cell: str, column: str | None) -> None:
    assert read(table(cell, name="x"))[1].time_column == column
