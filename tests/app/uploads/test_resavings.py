"""However the example file is saved again, it gives the same documents."""

import csv
import gzip
import io
import json
from datetime import date

import pytest

from tests.app.uploads.reading import EXAMPLE, read
from tests.app.uploads.writing import delimited, parquet, workbook, zipped

CLEAN = EXAMPLE.read_text("utf-8")
HEADER, *ROWS = TABLE = list(csv.reader(io.StringIO(CLEAN)))
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(item) + "\n" for item in OBJECTS)
DATED = [[row[0], date.fromisoformat(row[1]), *row[2:]] for row in ROWS]


def with_dates(pattern, rows=DATED):
    return delimited([HEADER, *([row[0], row[1].strftime(pattern), *row[2:]] for row in rows)])


RESAVINGS = {
    "semicolons.csv": lambda: delimited(TABLE, delimiter=";"),
    "tabs.tsv": lambda: delimited(TABLE, delimiter="\t"),
    "pipes.csv": lambda: delimited(TABLE, delimiter="|"),
    "sep line.csv": lambda: "sep=;\r\n" + delimited(TABLE, delimiter=";"),
    "all quoted.csv": lambda: delimited(TABLE, quoting=csv.QUOTE_ALL),
    "crlf.csv": lambda: delimited(TABLE, lineterminator="\r\n"),
    "cr.csv": lambda: delimited(TABLE, lineterminator="\r"),
    "bom.csv": lambda: CLEAN.encode("utf-8-sig"),
    "windows.csv": lambda: CLEAN.encode("cp1252"),
    "unicode text.txt": lambda: delimited(TABLE, delimiter="\t").encode("utf-16"),
    "titles.csv": lambda: "Support tickets,,,,,\nExported 2026-10-01\n\n" + CLEAN,
    "empty rows.csv": lambda: delimited([*TABLE[:9], [], [""] * 6, *TABLE[9:], []]),
    "shouting header.csv": lambda: delimited([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "lines.jsonl": lambda: LINES,
    "array.json": lambda: json.dumps(OBJECTS, indent=2),
    "table.csv.gz": lambda: gzip.compress(CLEAN.encode("utf-16")),
    "lines.jsonl.gz": lambda: gzip.compress(LINES.encode()),
    "unpacked by the browser.csv.gz": lambda: CLEAN,
    "gzip without a name": lambda: gzip.compress(CLEAN.encode()),
    "table.zip": lambda: zipped({"out/t.csv": CLEAN, "__MACOSX/out/._t.csv": b"\0\5", "README.md": "Tickets"}),
    "workbook.zip": lambda: zipped({"t.xlsx": workbook({"Tickets": TABLE})}),
    "date cells.xlsx": lambda: workbook({"Tickets": [HEADER, *DATED]}),
    "titles.xlsx": lambda: workbook({"Tickets": [["Support tickets"], [], *TABLE[:9], [], *TABLE[9:]]}, corner=(2, 1)),
    "workbook called.csv": lambda: workbook({"Tickets": TABLE}),
    "tabs called.xls": lambda: delimited(TABLE, delimiter="\t"),
    "dates.parquet": lambda: parquet(dict(zip(HEADER, zip(*DATED, strict=True), strict=True)), row_group_size=70),
}


def essence(documents, metadata=("created", "product", "subject", "body")):
    cells = [{name.lower(): value for name, value in d.metadata.items()} for d in documents]
    assert {len(row) for row in cells} == {4}
    return [
        (d.id, d.text, d.label, d.time, [row[name] for name in metadata])
        for d, row in zip(documents, cells, strict=True)
    ]


@pytest.mark.parametrize("name", RESAVINGS)
def test_a_resaving_gives_the_same_documents(name):
    assert essence(read(RESAVINGS[name](), name)[0]) == essence(read(CLEAN)[0])


@pytest.mark.parametrize("pattern", ["%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y/%m/%d", "%d-%b-%Y", "%m/%d/%Y 12:00 AM"])
def test_dates_may_be_spelled_another_way(pattern):
    assert essence(read(with_dates(pattern))[0], ()) == essence(read(CLEAN)[0], ())


def test_dates_that_could_be_read_both_ways_are_named():
    documents, report = read(with_dates("%m/%d/%Y", [row for row in DATED if row[1].day <= 12]))
    assert {document.time for document in documents} == {None}
    assert "'07/01/2026', do not show whether the day or the month comes first" in report.warnings[0]
