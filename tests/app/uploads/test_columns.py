from collections import Counter
from datetime import UTC, datetime

import pytest

from tests.app.uploads.reading import EXAMPLE, read, refusal


def test_the_example_needs_no_options() -> None:
    documents, report = read(EXAMPLE.read_bytes())
    assert report.text_columns == ["subject", "body"]
    assert (report.id_column, report.label_column, report.time_column) == ("id", "label", "created")
    assert (len(documents), len(Counter(d.label for d in documents)), report.warnings) == (300, 8, [])
    first = documents[0]
    assert (first.id, first.label, first.time) == ("T-1001", "delivery", datetime(2026, 7, 1, tzinfo=UTC))
    assert list(first.metadata) == ["created", "product", "subject", "body"]
    assert first.text == f"{first.metadata['subject']}\n\n{first.metadata['body']}"


@pytest.mark.parametrize(
    ("header", "chosen"),
    [("a,b,c,d,e,f,g", ["f", "g"]), ("address,url,email,code,queue,body,subject", ["subject", "body"])],
)
def test_prose_is_chosen_among_text_like_columns(header: str, chosen: list[str]) -> None:
    rows = [
        f"{n} Long Mill Lane Upper Town,https://example.com/a/{n},u{n}@example.com,AB-{n}-XY,Sales and general help,"
        f"My parcel has been late for {n} days now,Order {n} is not here"
        for n in range(12)
    ]
    assert read("\n".join([header, *rows]))[1].text_columns == chosen


def test_prose_without_spaces_is_found() -> None:
    assert read("编号,城市,内容\n1,北京,我的包裹还没有送到请帮忙查询\n2,上海,无法登录我的账户密码错误\n")[
        1
    ].text_columns == ["内容"]


def test_a_column_called_text_wins_and_is_stored_once() -> None:
    documents, _ = read("Text,body\nshort,This one is much longer than that\n")
    assert (documents[0].text, documents[0].metadata) == ("short", {"body": "This one is much longer than that"})


def test_chosen_columns_stay_in_the_metadata_under_their_own_names() -> None:
    documents, _ = read(
        "ref,topic,a,b\n007,billing,one,two\n008, login ,,four\n",
        text_column=["B", "a"],
        id_column="ref",
        label_column="topic",
    )
    assert [(d.id, d.label, d.text) for d in documents] == [("007", "billing", "two\n\none"), ("008", "login", "four")]
    assert documents[0].metadata == {"ref": "007", "topic": "billing", "a": "one", "b": "two"}


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Ticket ID", ["007", "7"], ["007", "7"]),
        ("ticketId", [*map(str, range(600)), "0"], [None] * 601),
        ("ticket_id", ["1", ""], [None, None]),
        ("customer_id", ["1", "2"], [None, None]),
        ("ID", ["1", "1", ""], ["1", "1", None]),
    ],
)
def test_a_column_gives_ids_only_when_it_clearly_does(name: str, values: list[str], expected: list[str | None]) -> None:
    documents, _ = read(f"{name},text\n" + "".join(f"{value},words\n" for value in values))
    assert [d.id for d in documents] == expected


def test_no_label_is_guessed_and_none_turns_a_choice_off() -> None:
    documents, _ = read("id,category,date,text\n1,billing,2026-01-01,words\n", id_column="none", time_column="none")
    assert (documents[0].id, documents[0].label, documents[0].time) == (None, None, None)
    assert documents[0].metadata == {"id": "1", "category": "billing", "date": "2026-01-01"}


def test_refusals_list_the_columns() -> None:
    assert refusal("id,text\n1,a\n", label_column="class") == (
        "unknown_column: There is no column 'class'. Pass one of 'id', 'text' as `label_column`."
    )
    assert refusal("id,code\n1,AB-12\n2,CD-34\n") == (
        "no_text_column: No column looks like text. Pass one of 'id', 'code' as `text_column`."
    )
