import csv
import io
import zipfile
from xml.etree import ElementTree

import polars as pl
import pytest
from python_calamine import load_workbook

from app.exports import parquet, xlsx
from app.exports.formats import FORMATS
from app.exports.text import unguarded
from app.exports.xlsx_parts import CONTINUED
from tests.app.exports.tables import Table

TEXTS = [
    *["=1+1", "+cmd", "-x", "@SUM(A1)", "'=quoted", " =padded ", "{=A1}", "007", "1E5", "2026-01-01", "TRUE"],
    *["_x000D_", "_x005F_x000D_", "a\r\nb\tc\x01\x1f", "<b>a &amp; b</b> ]]>", "https://shop.example/?a=1&b", "猫😀"],
]


def sheets(table):
    book = load_workbook(io.BytesIO(table.written_as("xlsx")))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_text_stays_text_in_every_format():
    rows = [[text] for text in TEXTS]
    table = Table(["=head"], rows)
    assert sheets(table) == {"clusters": [["=head"], *rows]}
    assert pl.read_parquet(table.written_as("parquet"))["=head"].to_list() == TEXTS
    assert pl.read_ndjson(table.written_as("jsonl"))["=head"].to_list() == TEXTS
    cells = [cell for (cell,) in csv.reader(io.StringIO(table.written_as("csv").decode("utf-8-sig"), newline=""))]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert list(map(unguarded, cells)) == ["=head", *TEXTS]


def test_a_workbook_is_well_formed_with_a_frozen_header_and_no_formula():
    package = zipfile.ZipFile(io.BytesIO(Table(["text"], [[text] for text in [*TEXTS, "\uffff"]]).written_as("xlsx")))
    parts = {name: ElementTree.fromstring(package.read(name)) for name in package.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"]
    assert sheet.find(".//{*}pane").get("state") == "frozen"
    assert sheet.find(".//{*}f") is None
    assert {cell.get("t") for cell in sheet.iterfind(".//{*}c")} == {"inlineStr"}


def test_a_workbook_has_numbers_only_where_they_stay_exact():
    cells = [3, 0.25, True, None, 10**15 + 1, ["é", 1], {"a": None}, *range(30)]
    _, row = sheets(Table([f"c{number}" for number in range(len(cells))], [cells]))["clusters"]
    assert row == [3, 0.25, True, "", "1000000000000001", '["é", 1]', '{"a": null}', *range(30)]


def test_a_text_too_long_for_a_cell_goes_on_in_another_sheet():
    fitting, long = "a" * 32_767, "😀" * 16_384 + "b" * 20_000
    book = sheets(Table(["id", "text"], [["1", fitting], ["2", long]]))
    assert book["clusters"][1][1] == fitting
    assert [row[:3] for row in book["long texts"][1:]] == [["clusters", "B3", 2], ["clusters", "B3", 3]]
    assert book["clusters"][2][1].removesuffix(CONTINUED) + "".join(row[3] for row in book["long texts"][1:]) == long


@pytest.mark.parametrize(("count", "sizes"), [(0, [1]), (3, [4]), (7, [4, 4, 2])])
def test_rows_past_the_end_of_a_sheet_go_on_in_the_next(monkeypatch, count, sizes):
    monkeypatch.setattr(xlsx, "MOST_SHEET_ROWS", 4)
    book = sheets(Table(["n"], [[number] for number in range(count)]))
    assert [len(rows) for rows in book.values()] == sizes
    assert [row[0] for rows in book.values() for row in rows[1:]] == list(range(count))


def test_a_parquet_column_has_the_narrowest_type_that_loses_nothing(monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 1)
    columns = {
        "whole": ([1, None, 2**62], [1, None, 2**62], pl.Int64),
        "real": ([1, 2, 0.5], [1.0, 2.0, 0.5], pl.Float64),
        "flag": ([None, None, True], [None, None, True], pl.Boolean),
        "mixed": ([1, True, "a"], ["1", "true", "a"], pl.String),
        "nested": ([["é"], {"a": 1}, None], ['["é"]', '{"a": 1}', None], pl.String),
        "rounded": ([2**53 + 1, 1, 0.5], ["9007199254740993", "1", "0.5"], pl.String),
        "huge": ([1, 2, 2**64], ["1", "2", "18446744073709551616"], pl.String),
        "blank": ([None] * 3, [None] * 3, pl.String),
    }
    rows = [list(row) for row in zip(*(given for given, _, _ in columns.values()), strict=True)]
    frame = pl.read_parquet(Table(list(columns), rows).written_as("parquet"))
    assert {s.name: (s.to_list(), s.dtype) for s in frame} == {name: kind[1:] for name, kind in columns.items()}
    assert pl.read_parquet(Table(["a"], []).written_as("parquet")).shape == (0, 1)


@pytest.mark.parametrize("format", FORMATS)
def test_a_long_table_is_sent_in_pieces(monkeypatch, format):
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 2**18)
    monkeypatch.setattr(xlsx, "_CHUNK_BYTES", 2**18)
    table = Table(["text"], [[str(7**number % 10**90) * 5] for number in range(4000)], batch_rows=500)
    sizes = [len(chunk) for chunk in FORMATS[format].write(table)]
    assert max(sizes) < sum(sizes) / 2
