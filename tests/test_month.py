"""An analyst's month with a growing export of tickets, through HTTP alone, on both deployments."""

import csv
import io
from datetime import date, timedelta

import openpyxl

from tests.harness.corpora import MORE_SUBJECTS, SUBJECTS, subject_texts
from tests.harness.service import checked, problem

USUAL = SUBJECTS | {"garden": MORE_SUBJECTS["garden"]}
FIRST_DAY = date(2026, 10, 5)


def tickets_of(day):
    """Twelve a day. In the last week football surges, and music is new."""
    extra = [("football", USUAL["football"]), ("music", MORE_SUBJECTS["music"])] if day >= 49 else []
    drawn = [subject_texts(12, day, USUAL), *(subject_texts(6, 100 + day, dict([each])) for each in extra)]
    pairs = [pair for texts, subjects in drawn for pair in zip(texts, subjects, strict=True)]
    created = (FIRST_DAY + timedelta(days=day)).strftime("%d/%m/%Y")
    return [[f"T-{day}-{row}", created, ["App", "Shop"][row % 2], *pair] for row, pair in enumerate(pairs)]


def export_of(days):
    file = io.StringIO()
    rows = (ticket[:4] for day in days for ticket in tickets_of(day))
    csv.writer(file, delimiter=";").writerows([["Ticket ID", "Created", "Product", "Description"], *rows])
    return {"file": ("tickets.csv", file.getvalue().encode("utf-8-sig"))}


def test_a_month(service):
    subject_of = {ticket[0]: ticket[4] for day in range(56) for ticket in tickets_of(day)}

    def subjects_by_name(**model):
        rows = service.exported(**model)
        return {(subject_of[name], row["cluster"], row["cluster_name"]) for name, row in rows.items()}

    created = checked(service.http.post("/corpora", files=export_of(range(28)), data={"k": "4", "encoder": "none"}))
    corpus = f"/corpora/{created['corpus']['id']}"
    service.succeeded(created["job"])
    space, cooking, football, garden = (service.get(f"/clusters/T-0-{row}")["cluster"] for row in range(4))
    service.post("/edits/rename", {"cluster": space, "name": "Space"})
    service.post("/edits/rename", {"cluster": football, "name": "Football"})
    named = service.post("/edits/merge", {"clusters": [cooking, garden], "name": "Home"})["id"]
    usual = {("space", space, "Space"), ("football", football, "Football")}
    usual |= {("cooking", cooking, "Home"), ("garden", cooking, "Home")}

    for day in range(28, 56):
        if day == 49:
            quiet = service.get("/emerging")
            assert (quiet["spikes"], quiet["groups"], quiet["examined"]) == ([], [], 21 * 12)
            assert subjects_by_name() == usual
        # Each export repeats the day before, and some, such as 02/11/2026, do not show which number is the day.
        added = checked(service.http.post(f"{corpus}/documents", files=export_of([day - 1, day])))
        assert (added["added"], added["replaced"]) == (len(tickets_of(day)), 0)
        service.succeeded(added["job"])

    trends = service.get("/trends", interval="week", by="Product", cluster=football)
    assert [period["total"] for period in trends["periods"]] == [84] * 7 + [168]
    assert [series["counts"][:7] for series in trends["items"]] == [[21] * 7, [0] * 7]
    emerging = service.get("/emerging")
    assert football in [spike["cluster"] for spike in emerging["spikes"]]
    [group] = emerging["groups"]
    assert {subject_of[name] for name in group["document_ids"]} == {"music"}
    assert group["size"] > 30

    retrained = service.retrain(created["corpus"]["id"], encoder="none")["model_id"]
    diff = service.get("/diff")
    [music] = diff["appeared"]
    assert (diff["from_model_id"], len(diff["kept"]), diff["vanished"]) == (named, 3, [])
    assert subjects_by_name() == usual | {("music", music["id"], music["name"])}
    assert service.get("/emerging")["groups"] == []

    service.add(created["corpus"]["id"], [{"id": "T-0-0", "text": "A comet for Mr Zanzibarish", "time": "2026-10-05"}])
    service.succeeded(checked(service.http.patch(corpus, json={"model_id": named}))["job"])
    assert service.get("/clusters/T-0-0")["name"] == "Space"
    assert {cluster["name"] for cluster in service.get("/clusters")["items"]} == {"Space", "Football", "Home"}

    header, *rows = openpyxl.load_workbook(io.BytesIO(service.http.get("/export?format=xlsx").content)).active.values
    assert [row[header.index("id")] for row in rows] == list(subject_of)
    assert [rows[1][header.index(column)] for column in ("Created", "Product", "cluster_name")] == [
        "05/10/2026",
        "Shop",
        "Home",
    ]

    service.http.delete(f"{corpus}/documents?id=T-0-0").raise_for_status()
    for model in named, retrained:
        assert "Zanzibarish" not in service.http.get("/export", params={"model": model}).text
    service.http.delete(corpus).raise_for_status()
    problem(service.http.get("/export", params={"model": retrained}), 404, "model_not_found")
