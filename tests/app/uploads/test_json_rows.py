import json
from datetime import UTC, datetime
from typing import Any

import pytest

from app.uploads import json_rows
from store.records import NewDocument
from tests.app.uploads.reading import read, refusal, texts

ITEMS = [{"id": "a/1", "text": "first\u2028text"}, "second", {"text": None}]


def lines(*items: Any) -> str:
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


@pytest.mark.parametrize("filename", ["file.json", "file.jsonl", "blob"])
@pytest.mark.parametrize(
    "content",
    [lines(*ITEMS), json.dumps(ITEMS), json.dumps(ITEMS, indent=1), json.dumps({"documents": ITEMS}, indent=1)],
)
def test_each_shape_of_file_gives_the_same_documents(content: str, filename: str) -> None:
    documents, _ = read(content, filename)
    assert [(d.id, d.text) for d in documents] == [("a/1", "first\u2028text"), (None, "second"), (None, None)]


def test_the_fields_of_a_document_may_first_appear_far_down() -> None:
    full = {"id": 7, "text": "b", "label": 3, "time": "2026-12-31", "metadata": {"id": [1]}, "embedding": [1, 0.5]}
    documents, report = read(lines(*["a"] * 600, full), "file.jsonl")
    assert documents[-1] == NewDocument(601, "b", "7", "3", datetime(2026, 12, 31, tzinfo=UTC), {"id": [1]}, [1.0, 0.5])
    assert (report.format, report.warnings) == ("jsonl", [])


def test_flat_objects_keep_their_other_values_as_they_are() -> None:
    (document,), _ = read(lines({"score": 4.5, "remark": "The queue was too long", "tags": ["a"]}), "file.jsonl")
    assert (document.text, document.metadata) == ("The queue was too long", {"score": 4.5, "tags": ["a"]})


def test_nested_metadata_hides_no_key_beside_it() -> None:
    (document,), _ = read(lines({"text": "a", "x": 1, "metadata": {"x": 2}}), "file.jsonl")
    assert document.metadata == {"x": 1, "metadata": {"x": 2}}


def test_numeric_ids_become_their_digits() -> None:
    ids = [0, 2**70 + 1, 1042.0, float("nan")]
    documents, _ = read(lines(*({"id": value, "text": "a"} for value in ids)), "file.jsonl")
    assert [d.id for d in documents] == ["0", "1180591620717411303425", "1042", None]


@pytest.mark.parametrize("first", ["[urgent] help", '["urgent"] help', '{"error": 7} is all that I see'])
def test_a_text_file_may_start_with_a_bracket(first: str) -> None:
    assert texts(f"{first}\nthanks\n", "file.txt") == [first, "thanks"]


@pytest.mark.parametrize(
    "content",
    [
        {"tickets": [{"id": 7, "text": "a"}, {"id": 8, "text": "b"}], "count": 2, "next": "https://desk.example/2"},
        {"id": {"0": 7, "1": 8}, "text": {"0": "a", "1": "b"}},
    ],
    ids=["an answer of a service", "pandas"],
)
def test_rows_are_found_inside_an_object(content: Any) -> None:
    assert [(d.id, d.text) for d in read(json.dumps(content), "file.json")[0]] == [("7", "a"), ("8", "b")]


@pytest.mark.parametrize(("note", "count"), [("2026-12-31 18:30", 2), ("Request succeeded", 11)])
def test_a_note_beside_the_rows_does_not_hide_them(note: str, count: int) -> None:
    assert texts(json.dumps({"message": note, "tickets": [{"text": "a"}] * count}), "file.json") == ["a"] * count


def test_one_document_may_have_a_list_of_its_own() -> None:
    assert texts(lines({"body": "My parcel is late", "replies": [{"body": "So sorry"}]})) == ["My parcel is late"]


def test_raw_tabs_and_lone_surrogates_are_read() -> None:
    assert texts('"a\tb"\n"\\ud83d"\n', "file.jsonl") == ["a\tb", "\ud83d"]


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ('{"text": "cut', "unreadable_file: Line 3 is not valid JSON"),
        pytest.param("[" * 100_000, "unreadable_file: Line 3 is not valid JSON", id="deep"),
        ("42", "invalid_document: Line 3 holds 42"),
        ('{"text": ["a"]}', "invalid_document: Line 3 has ['a'] in 'text'"),
        ('{"text": "a", "embedding": ["1"]}', "invalid_document: Line 3 has the embedding ['1']"),
    ],
)
def test_a_bad_line_is_named(line: str, start: str) -> None:
    assert refusal(f'"fine"\n\n{line}\n', "file.jsonl").startswith(start)


def test_a_json_file_too_large_to_parse_whole_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(json_rows, "MAX_JSON_CHARACTERS", 10)
    assert "Save it as JSON Lines" in refusal(json.dumps(ITEMS), "file.json")
