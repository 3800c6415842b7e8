from datetime import UTC, date, datetime, time

import pytest

from app.uploads.binary import tables
from tests.app.uploads.reading import read, refusal, texts
from tests.app.uploads.writing import workbook, zipped

TICKETS = [["id", "text"], [1042, "My parcel is late"], [1043, "I cannot log in"]]
SHEETS = {"Cover": [["Report"]], "Empty": [], "Old": TICKETS * 9, "March": TICKETS, "April": [*TICKETS, [7, "Hm"]]}


def test_cells_come_as_the_sheet_shows_them():
    header = ["id", "text", "created", "day", "clock", "amount", "urgent", "code", 2026]
    cells = [
        1042,
        "One\r\ntwo _x000D_",
        datetime(2026, 2, 1, 18, 30),
        date(2026, 2, 1),
        time(9),
        0.1 + 0.2,
        True,
        "007",
    ]
    (document,), report = read(workbook({"Tickets": [header, cells]}), "file.xlsx")
    assert (document.id, document.text) == ("1042", "One\r\ntwo _x000D_")
    assert document.time == datetime(2026, 2, 1, 18, 30, tzinfo=UTC)
    shown = ["2026-02-01T18:30:00", "2026-02-01", "09:00:00", "0.3", "true", "007", ""]
    assert document.metadata == dict(zip(map(str, header[2:]), shown, strict=True))
    assert (report.format, report.sheet, report.header_line, report.warnings) == ("xlsx", "Tickets", 1, [])


def test_the_sheet_is_reported_and_can_be_chosen():
    content = workbook(SHEETS, hidden=["Old"])
    documents, report = read(content, "file.xlsx")
    assert (len(documents), report.sheet, report.sheets) == (2, "March", list(SHEETS))
    assert "pass `sheet`" in report.warnings[0]
    documents, chosen = read(content, "file.xlsx", sheet="april")
    assert (len(documents), chosen.sheet, chosen.warnings) == (3, "April", [])
    assert read(content, "file.xlsx", chosen)[1].sheet == "April"
    assert "Pass one of 'Cover', 'Empty'" in refusal(content, "file.xlsx", sheet="May")
    assert "The sheet 'Empty' was read" in refusal(content, "file.xlsx", sheet="Empty")


def test_rows_have_the_numbers_that_the_sheet_shows():
    content = workbook({"a": [["Tickets"], TICKETS[0], [1, "two\nlines"], [], [2, "b", None, "a note"]]}, corner=(2, 0))
    documents, report = read(content, "file.xlsx")
    assert [(d.row, d.metadata) for d in documents] == [(5, {}), (7, {"column_3": "", "column_4": "a note"})]
    assert (report.header_line, [skip.row for skip in report.skipped], report.place) == (4, [1, 2, 3, 6], "row")
    assert texts(content, "file.xlsx", header_line=5, text_column=["two\nlines"]) == ["b"]


def test_a_lone_column_keeps_its_first_row():
    assert texts(workbook({"a": [["Late"], ["Too dear"]]}), "file.xlsx") == ["Late", "Too dear"]


def test_an_open_document_sheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in TICKETS)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>',
    }
    documents, report = read(zipped(parts), "file.ods")
    assert (report.format, [document.id for document in documents]) == ("ods", ["1042", "1043"])


@pytest.mark.parametrize(
    ("content", "start"),
    [
        (workbook({"a": TICKETS})[:2000], "unreadable_file: 'file.xlsx' is damaged"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.xml": "<"}), "unreadable_file: 'file.xlsx' is damaged"),
        (b"", "unreadable_file: 'file.xlsx' is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "unreadable_file: 'file.xlsx' is damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "unreadable_file: 'file.xlsx' is encrypted"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "unsupported_file"),
    ],
    ids=["cut", "bad xml", "empty", "bad container", "encrypted", "word"],
)
def test_a_workbook_that_cannot_be_read_says_why(content, start):
    assert refusal(content, "file.xlsx").startswith(start)


def test_a_web_page_is_no_workbook():
    assert refusal("<html><table><tr><td>a</td></tr></table>", "file.xls").startswith("unsupported_file")


def test_a_cell_in_the_far_corner_does_not_end_the_api():
    far = [*TICKETS, *[[]] * 1_000_000, [None] * 16_000 + ["stray"]]
    assert "cells that lie far from the table" in refusal(workbook({"a": far}), "file.xlsx")


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MOST_WORKBOOK_BYTES", 1000)
    assert refusal(workbook({"a": TICKETS}), "file.xlsx").startswith("too_large")
