"""Filters and trends, held against plain Python on both databases."""

import unicodedata
from collections import Counter
from datetime import date, timedelta

import pytest

from tests.harness.corpora import subject_documents
from tests.harness.service import problem

ODD_COLUMN = 'a"b.c=d $[0]\\é'
DOCUMENTS = [
    document
    | {"time": f"{date(2025, 12, 24) + timedelta(days=row + 20 * (row >= 30))}T23:30:00Z" if row != 7 else None}
    | {"metadata": {"product": ["Web app", "Shop"][row % 2], "open": row % 5 == 0, "n": row % 4, ODD_COLUMN: "x=y"}}
    for row, document in enumerate(subject_documents(45))
]
DOCUMENTS[3]["metadata"] = {}
DOCUMENTS[4]["text"] += " ÜBERWEISUNG of 100% to a_b"
DOCUMENTS[5]["text"] += " İstanbul Σεισμός ＷＩＦＩ"
DOCUMENTS[6]["text"] += unicodedata.normalize("NFD", " überweisung 1000 axb")


@pytest.fixture(scope="module")
def service(shared_service):
    shared_service.train(DOCUMENTS, k=3, algorithm="mixture", encoder="none")
    yield shared_service
    shared_service.clear()


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ({"where": "product=Shop"}, set(range(1, 45, 2)) - {3}),
        ({"where": ["n=1", "n=2", "open=true"]}, {5, 10, 25, 30}),
        ({"where": "product="}, {3}),
        ({"where": f"{ODD_COLUMN}=x=y"}, set(range(45)) - {3}),
        ({"where": "label=space", "until": "2025-12-30"}, {0, 3, 6}),
        ({"since": "2025-12-30", "until": "2026-01-02T23:30:00Z"}, {6, 8, 9}),
        ({"since": "2026-01-02T00:30:00+01:00", "until": "2026-01-02T12:00"}, {8}),
        ({"since": "2026-01-02T00:30:00+01:00", "until": "2 Jan 2026 12.00"}, {8}),
        ({"until": "9999-12-31"}, set(range(45)) - {7}),
        ({"q": "Überweisung"}, {4, 6}),
        ({"q": "İstanbul Σεισμός ＷＩＦＩ"}, {5}),
        ({"q": "İSTANBUL ΣΕΙΣΜΌΣ ｗｉｆｉ"}, {5}),
        ({"until": "1766705400"}, {0, 1}),
        ({"q": "100% a_b"}, {4}),
        ({"q": '"of 100" überw'}, {4}),
        ({"q": "'; DROP TABLE documents; --"}, set()),
    ],
)
def test_every_route_that_filters_gives_the_same_documents(service, query, rows):
    wanted = [f"d{row}" for row in sorted(rows)]
    assert [item["id"] for item in service.all_pages("/documents", limit=9, **query)] == wanted
    assert list(service.exported(**query)) == wanted
    assert {item["document_id"] for item in service.get("/similar/d44", top=99, **query)["items"]} == {*wanted} - {
        "d44"
    }
    assert service.get("/map", **query)["items"] == [
        at for at in service.get("/map")["items"] if at["document_id"] in wanted
    ]
    assert service.get("/trends", interval="all", **query)["periods"][0]["total"] == len(wanted)
    cluster = service.get("/clusters/d0")["cluster"]
    members = service.get("/documents", cluster=cluster, **query)["items"]
    assert {item["id"] for item in members} == {f"d{row}" for row in rows if row % 3 == 0}


def test_fits_divides_the_documents(service):
    rows = service.exported()
    for fits in True, False:
        assert list(service.exported(fits=fits)) == [name for name, row in rows.items() if row["fits"] == fits]


@pytest.mark.parametrize(
    ("interval", "start_of", "count"),
    [
        ("day", lambda day: day, 65),
        ("week", lambda day: day - timedelta(days=day.weekday()), 10),
        ("month", lambda day: day.replace(day=1), 3),
    ],
)
def test_trends_count_every_period_and_value(service, interval, start_of, count):
    rows = [row for row in service.exported().values() if row["time"]]
    wanted = Counter(
        (str(start_of(date.fromisoformat(row["time"][:10]))), row["product"] or "", row["cluster"]) for row in rows
    )
    trends = service.get("/trends", interval=interval, by="product")
    assert (len(trends["periods"]), len(trends["items"]), trends["undated"]) == (count, 9, 1)
    for series in trends["items"]:
        counts = [wanted[period["start"], series["value"], series["cluster"]] for period in trends["periods"]]
        assert (series["counts"], series["total"]) == (counts, sum(counts))
    for shares in zip(*(series["shares"] for series in trends["items"] if series["value"] == "Shop"), strict=True):
        assert sum(shares) == pytest.approx(int(any(shares)), abs=1e-3)
    ends = [period["is_complete"] for period in trends["periods"]]
    assert ends == [interval == "day", *[True] * (count - 2), interval == "day"]


def test_an_empty_last_period_is_shown_and_marked(service):
    trends = service.get("/trends", interval="month", since="2026-01-01", until="2026-03-31", cluster=0)
    assert [(period["end"], period["total"], period["is_complete"]) for period in trends["periods"]] == [
        ("2026-01-31", 22, True),
        ("2026-02-28", 15, False),
        ("2026-03-31", 0, False),
    ]
    [series] = trends["items"]
    assert series["shares"] == [pytest.approx(series["counts"][0] / 22, abs=1e-4), pytest.approx(1 / 3, abs=1e-4), 0]


def test_rare_values_share_a_series(service):
    items = service.get("/trends", interval="all", by="n", top=2, cluster=0)["items"]
    assert [series["value"] for series in items] == ["0", "1", None]
    assert sum(series["total"] for series in items) == 15


def test_mistakes_name_their_cure(service):
    assert "'product'" in problem(service.http.get("/documents?where=prodct=Shop"), 422, "unknown_column")
    assert "'product'" in problem(service.http.get("/trends?by=prodct"), 422, "unknown_column")
    assert "2026-12-31" in problem(service.http.get("/export?since=01/02/2026"), 422, "invalid_request")
    assert "interval" in problem(service.http.get("/trends?interval=day&since=1000-01-01"), 422, "invalid_request")
    assert service.get("/trends", since="2027-01-01", until="2026-01-01")["periods"] == []
