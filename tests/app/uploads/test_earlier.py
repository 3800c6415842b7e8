"""An addition is read as the corpus's first file was."""

import json
from datetime import UTC, datetime

import pytest

from app.exports.formats import FORMATS
from app.uploads.upload import ReadReport
from tests.app.exports.tables import Table
from tests.app.uploads.reading import read, refusal, texts
from tests.app.uploads.writing import workbook

FIRST = "Nr;Anliegen;Notiz;Thema;Eingang\n1;Mein Paket fehlt;Bitte bald zurückrufen;Versand;13/01/2026\n"
EARLIER = read(FIRST, text_column=["Anliegen"], id_column="Nr", label_column="Thema", time_column="Eingang")[1]
HEADER, ROW = [" NR", "anliegen", "NOTIZ ", "thema", "eingang"], ["2", "Hallo", "x", "Konto", "01/02/2026"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (f"Export\n{','.join(HEADER)}\n{','.join(ROW)}".encode("utf-16"), "day.csv"),
        (json.dumps(dict(zip(HEADER, ROW, strict=True))), "day.jsonl"),
        (workbook({"a": [HEADER, ROW]}), "day.xlsx"),
    ],
    ids=["csv", "jsonl", "xlsx"],
)
def test_one_row_in_another_format_takes_the_earlier_columns(content, name):
    (document,), report = read(content, name, EARLIER)
    assert (document.id, document.text, document.label) == ("2", "Hallo", "Konto")
    assert document.time == datetime(2026, 2, 1, tzinfo=UTC)
    assert document.metadata == {"Nr": "2", "Notiz": "x", "Thema": "Konto", "Eingang": "01/02/2026"}
    assert (report.columns, report.warnings) == (EARLIER.columns, [])


def test_the_file_and_the_options_go_before_the_earlier_report():
    content = "Nr,Anliegen,Notiz,Thema,Eingang\n1,a,b,c,01/02/2026\n2,d,e,f,01/13/2026\n"
    documents, _ = read(content, earlier=EARLIER, text_column=["notiz"], id_column="none")
    assert (documents[0].id, documents[0].text, documents[0].time) == (None, "b", datetime(2026, 1, 2, tzinfo=UTC))


def test_a_missing_text_or_id_is_an_error_and_a_missing_label_or_time_a_warning():
    assert "no column 'Anliegen', which was the `text_column`" in refusal("Nr,Notiz\n1,a\n", earlier=EARLIER)
    assert "no column 'Nr', which was the `id_column`" in refusal("Anliegen,Notiz\na,b\n", earlier=EARLIER)
    (document,), report = read("Nr,Anliegen,date\n1,a,2026-01-01\n", earlier=EARLIER)
    assert (document.label, document.time) == (None, None)
    assert [warning[:13] for warning in report.warnings] == ["No labels are", "No times are "]


def test_a_reused_time_column_is_lenient():
    (document,), report = read("Nr,Anliegen,Thema,Eingang\n1,a,b,soon\n", earlier=EARLIER)
    assert (document.time, report.warnings[0][:15]) == (None, "Line 2 ('soon')")


def test_bare_texts_and_tables_without_a_header_can_be_added():
    assert texts("Hallo, du\n", "day.txt", earlier=EARLIER, id_column="none") == ["Hallo, du"]
    _, earlier = read("billing\tMy card was charged twice\nlogin\tI cannot log in at all\n")
    assert texts("login\tLocked out\n", earlier=earlier) == ["Locked out"]


def test_a_report_of_the_first_release_still_serves():
    stored = """{"format": "csv", "encoding": "utf-8", "delimiter": ",", "header_line": 1, "columns": ["id", "body"],
    "text_columns": ["body"], "id_column": "id", "label_column": null, "time_column": null, "date_order": null,
    "skipped_count": 1, "skipped": [{"row": 3, "reason": "The row is empty."}], "warnings": []}"""
    assert texts("ID,Body\n1,a\n", earlier=ReadReport.model_validate_json(stored)) == ["a"]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_comes_back_as_the_documents_that_it_was(format):
    first = "ref,id,body,cluster,created\n-a,x,=1+1 is two,old,13/01/2026\nb,y,'@ sign,old,01/02/2026\n"
    documents, earlier = read(first, id_column="ref", text_column=["body"])
    header = ["id", "text", "ref", "original_id", "original_cluster", "created"]
    rows = [[d.id, d.text, *d.metadata.values(), 0, "a name", 0.5, True] for d in documents]
    export = Table([*header, "cluster", "cluster_name", "confidence", "fits"], rows).written_as(format)
    again, report = read(export, f"clusters.{format}", earlier)
    assert [vars_of(d) for d in again] == [vars_of(d) for d in documents]
    assert report.warnings == []


def test_a_text_that_a_workbook_had_to_cut_replaces_nothing():
    rows = [["1", "long " * 90_000, 0, "a name"], ["2", "short", 0, "a name"]]
    export = Table(["id", "text", "cluster", "cluster_name"], rows).written_as("xlsx")
    documents, report = read(export, "clusters.xlsx", read("id,text\n1,a\n")[1])
    assert ([d.id for d in documents], report.skipped[0].row) == (["2"], 2)


def vars_of(document):
    return document.id, document.text, document.label, document.time, document.metadata
