import csv
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.uploads import source
from tests.app.uploads.reading import read, refusal, texts
from tests.app.uploads.writing import delimited

TEXTS = [
    "The café charged me twice, so I’d like a refund",
    'It says "wrong password"; I am locked out',
    "My parcel is late.\nWhere is it now?",
    "=SUM(A1) and <b>bold</b> stay as they are",
]
ROWS = [[f"00{number}", text, "web"] for number, text in enumerate(TEXTS)]


def resavings(header: list[str]) -> dict[str, str | bytes]:
    clean = delimited([header, *ROWS])
    return {
        "clean": clean,
        "semicolons": delimited([header, *ROWS], delimiter=";"),
        "tabs": delimited([header, *ROWS], delimiter="\t"),
        "pipes": delimited([header, *ROWS], delimiter="|"),
        "sep line": "sep=;\r\n" + delimited([header, *ROWS], delimiter=";"),
        "crlf": delimited([header, *ROWS], lineterminator="\r\n"),
        "cr": delimited([header, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
        "spaced": delimited([header, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
        "bom": clean.encode("utf-8-sig"),
        "utf-16": clean.encode("utf-16"),
        "utf-16 without bom": clean.encode("utf-16-be"),
        "windows-1252": clean.encode("cp1252"),
        "title": "Tickets of March\n\n" + clean,
        "title with a quote": '"Open" tickets\n' + clean,
        "title from a spreadsheet": "Feedback,,\n,,\n" + clean,
        "empty rows": delimited([header, ROWS[0], [], ["", "", ""], ["  "], *ROWS[1:], []]),
        "padded upper-case header": delimited([[f"{name.upper()} " for name in header], *ROWS]),
        "trailing delimiter": delimited([header, *([*row, ""] for row in ROWS)]),
        "two exports joined": delimited([header, *ROWS[:2], header, *ROWS[2:]]),
    }


@pytest.mark.parametrize("header", [["id", "text", "product"], ["id", "Anliegen", "Kanal"]])
@pytest.mark.parametrize("kind", resavings([]))
def test_a_resaved_file_gives_the_same_documents(kind: str, header: list[str]) -> None:
    documents, report = read(resavings(header)[kind])
    assert [[d.id, d.text, *d.metadata.values()] for d in documents] == ROWS
    assert [column.lower() for column in report.columns] == [name.lower() for name in header]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1252", "Le café est déjà payé, 5 €"), ("utf-8", "naïve"), ("cp1251", "Не могу войти в свой аккаунт")],
)
def test_the_first_accent_may_be_far_in(encoding: str, text: str) -> None:
    content = "id,text\n" + f"1,{'plain words ' * 20}\n" * 2000 + f'2,"{text}"\n'
    assert texts(content.encode(encoding))[-1] == text


@pytest.mark.parametrize("delimiter", ",\t")
def test_the_first_quote_may_be_far_in(delimiter: str) -> None:
    rows = [["id", "text"], *[["1", "plain"]] * 30_001, ["2", 'a, "b"\nc']]
    assert texts(delimited(rows, delimiter=delimiter)) == [text for _, text in rows[1:]]


def test_a_cell_of_two_megabytes() -> None:
    long = "many words, " * 170_000
    assert texts(delimited([["id", "body"], ["1", long], ["2", "short"]])) == [long, "short"]


@pytest.mark.parametrize("header", ["text\n", "Customer feedback\n", "Survey of March\ncomment\n", ""])
@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, my parcel is late", "Hi, I cannot log in", "Thanks, it works"],
        ["No comment", "It cost 1,000 euros", "Slow; dear; rude", "Fine"],
        ["Sales of 1,200,000", "A loss of 3,000", "Up from 1,500 to 2,000,000", "Net 7,000,000,000, it said"],
        ['"Great" is too much', "Late, again", 'A 5" screen'],
        ["Good, thanks", "Name, date, status and label were all wrong", "Fine"],
    ],
)
def test_one_column_keeps_whole_texts_and_its_first_row(header: str, lines: list[str]) -> None:
    assert texts(header + "\n".join(lines)) == lines


def test_one_column_may_be_quoted() -> None:
    assert texts(delimited([["text"], *([text] for text in TEXTS)])) == TEXTS


def test_an_unknown_lone_header_is_kept_until_the_user_names_it() -> None:
    content = "Anliegen\nMein Paket fehlt\n"
    documents, report = read(content)
    assert [d.text for d in documents] == ["Anliegen", "Mein Paket fehlt"]
    assert "header_line" in report.warnings[0]
    assert texts(content, header_line=1) == texts(content, text_column=["anliegen"]) == ["Mein Paket fehlt"]


def test_a_text_file_has_a_document_on_each_line() -> None:
    documents, report = read('text\n"Quoted"\n\na,b\tc\n', "notes.TXT")
    assert [(d.row, d.text) for d in documents] == [(1, "text"), (2, '"Quoted"'), (4, "a,b\tc")]
    assert (report.format, report.delimiter, report.skipped_count, report.warnings) == ("txt", None, 1, [])


def test_a_spreadsheet_saved_as_unicode_text_is_a_table() -> None:
    assert texts(delimited([["id", "text", "product"], *ROWS], delimiter="\t").encode("utf-16"), "sheet.txt") == TEXTS


@pytest.mark.parametrize(
    "lines", [['"It began', "in between", 'a screen of 5"'], ['"Never closed', "next"], ['"Great" value', 'say "hi"']]
)
def test_stray_quotes_in_a_tsv_merge_no_rows(lines: list[str]) -> None:
    assert texts("id\ttext\n" + "".join(f"{n}\t{line}\n" for n, line in enumerate(lines)), "file.tsv") == lines


@pytest.mark.parametrize(
    "content",
    [
        "1,My card was charged twice\n2,I cannot log in at all\n",
        "billing\tMy card was charged twice\nlogin\tI cannot log in at all\n",
        "question;My card was charged twice\nquestion;I cannot log in at all\n",
    ],
)
def test_a_table_without_a_header_keeps_its_first_row(content: str) -> None:
    documents, report = read(content)
    assert [d.text for d in documents] == ["My card was charged twice", "I cannot log in at all"]
    assert (report.columns, report.header_line) == (["column_1", "column_2"], None)


def test_values_that_sound_like_column_names_do_not_move_the_header() -> None:
    content = "text,kind,area\nSlow,bug,app\nHow do I change the plan,question,product\n"
    assert texts(content) == ["Slow", "How do I change the plan"]


def test_the_index_that_pandas_writes_has_no_name() -> None:
    assert read(",text\n0,first\n1,second\n")[1].columns == ["column_1", "text"]


def test_line_breaks_that_halve_every_row_of_a_tsv_are_not_stray_quotes() -> None:
    rows = [["1", "Late again\nmy parcel is not here", "a"], ["2", "Locked out\nmy password is refused", "b"]]
    assert texts(delimited(rows, delimiter="\t")) == [row[1] for row in rows]


def test_a_survey_has_questions_for_a_header() -> None:
    _, report = read("Timestamp,Tell us what we could do better\n2026-01-05,The queue was far too long\n")
    assert report.text_columns == ["Tell us what we could do better"]


def test_odd_headers_and_ragged_rows_lose_nothing() -> None:
    documents, report = read("text,x,x,,x_2\nfirst,1,2,3,4,5\nsecond,1\n")
    assert report.columns == ["text", "x", "x_3", "column_4", "x_2", "column_6"]
    assert [d.metadata for d in documents] == [dict(zip(report.columns[1:], "12345", strict=True)), {"x": "1"}]
    assert [warning[:24] for warning in report.warnings] == ["Line 2: The row has more", "Line 3: The row has fewe"]


def test_a_sentence_typed_without_quotes_stays_whole() -> None:
    documents, _ = read("id,text,label\n1,Hello, it is late, again,delivery\n")
    assert (documents[0].text, documents[0].label) == ("Hello, it is late, again", "delivery")


def test_rows_are_numbered_by_line_and_skips_are_listed_up_to_a_bound() -> None:
    documents, report = read('Export\nid,text\n1,"a\nb"\n2,\n' + "\n" * 30)
    assert [(d.row, d.text) for d in documents] == [(3, "a\nb"), (5, "")]
    assert (report.header_line, report.skipped_count, len(report.skipped)) == (2, 31, 20)
    assert (report.skipped[0].row, report.skipped[0].reason) == (1, "The row is above the table: 'Export'.")


def test_a_broken_quote_is_refused_with_its_line_and_a_cure_that_works() -> None:
    content = 'id,text\n1,fine\n2,"open\n3,next\n'
    assert refusal(content).startswith("unreadable_file: A cell in the row on line 3")
    assert texts(content, quoted=False) == ["fine", '"open', "next"]


def test_options_override_what_would_be_found() -> None:
    assert texts("id~text\n1~a,b\n", delimiter="~") == ["a,b"]
    assert texts("id,text\n1,a\n", delimiter="none", header_line=0) == ["id,text", "1,a"]
    assert texts("text\ncafé".encode("cp850"), encoding="cp850") == ["café"]


@pytest.mark.parametrize(
    ("content", "options", "start"),
    [
        (b"", {}, "unreadable_file: 'file.csv' holds no documents"),
        (b"id,text\n", {}, "unreadable_file: 'file.csv' holds no documents"),
        (b"text\nfine\ncaf\xe9 au lait\n", {"encoding": "utf-8"}, "unreadable_file: Line 3 holds the bytes e9"),
        (b"text,a\0\nsome words,1", {"encoding": "utf-8"}, "unreadable_file: The column name 'a\\x00' is damaged"),
        (b"text\na", {"encoding": "hex"}, "unreadable_file: The file cannot be read as 'hex'"),
        (b"text\na", {"delimiter": "::"}, "unreadable_file: '::' cannot be a delimiter"),
        (b"text\na", {"header_line": 9}, "unreadable_file: No row starts on line 9"),
    ],
)
def test_refusals_name_the_cause(content: bytes, options: dict[str, Any], start: str) -> None:
    assert refusal(content, **options).startswith(start)


def test_binary_files_are_refused_whatever_their_name() -> None:
    assert refusal(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).startswith("unsupported_file")


def test_a_format_overrides_the_name_and_the_content() -> None:
    assert texts("id,text\n1,a\n", format="txt") == ["id,text", "1,a"]
    assert texts('{"a": 1}\n{"a": 2}\n', "log.json", format="txt") == ['{"a": 1}', '{"a": 2}']
    assert texts("k;Anliegen\n1;Mein Paket fehlt\n", "file.txt", format="csv") == ["Mein Paket fehlt"]
    assert texts('"a"\n"b"\n', "file.xml", format="jsonl") == ["a", "b"]


def test_a_line_without_end_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(source, "LONGEST_LINE", 100)
    assert refusal("text\n" + "a" * 200).startswith("too_large: Line 2")


CELLS = st.text(st.sampled_from([*"ab1 é字,;|\"'\n\r"]), max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    cells=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_wrote_comes_back(cells: list[tuple[str, str]], delimiter: str, encoding: str) -> None:
    rows = [[f"0{number}", *pair] for number, pair in enumerate(cells)]
    content = delimited([["id", "text", "extra"], *rows], delimiter=delimiter, lineterminator="\r\n")
    assert [[d.id, d.text, d.metadata["extra"]] for d in read(content.encode(encoding))[0]] == rows


@pytest.mark.parametrize(("text", "encoding"), [("cut\0short", "utf-8"), ("déjà payé à l'hôtel\x02", "cp1252")])
def test_a_stray_control_character_does_not_make_a_file_binary(text: str, encoding: str) -> None:
    assert texts(("text\n" + "My parcel is late\n" * 20 + text).encode(encoding))[-1] == text


def test_one_damaged_letter_is_named_and_garbles_no_other() -> None:
    content = ("text\n" + "Grüße aus München\n" * 20).encode() + b"cut \xc3\nlast\n"
    assert refusal(content).startswith("unreadable_file: Line 22 holds the bytes c3, which are not utf-8")
