import gzip
import random
import zipfile

import pytest

from app.problems import ProblemError
from app.uploads import archive, packing
from tests.app.uploads.reading import read, refusal, texts
from tests.app.uploads.writing import zipped

TABLE = "id,text\n1,My parcel is late\n2,I cannot log in\n"
FRENCH = "Le café est déjà payé, et la facture a été envoyée à l'hôtel."


def test_each_real_file_is_a_document_named_by_its_path():
    files = {
        "notes/": "",
        "notes/a b.txt": "Two\r\nlines".encode("utf-8-sig"),
        "__MACOSX/notes/._a b.txt": b"\0\5\x16\7",
        "notes/.DS_Store": b"\0\0\0\1Bud1",
        "notes/old/é.md": FRENCH.encode("cp1252"),
        "notes\\windows": "Wide".encode("utf-16"),
        "empty.txt": "",
        "logo": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "index.csv": TABLE,
    }
    documents, report = read(zipped(files), "notes.zip")
    assert [(d.id, d.text, d.metadata["folder"]) for d in documents] == [
        ("notes/a b.txt", "Two\r\nlines", "notes"),
        ("notes/old/é.md", FRENCH, "notes/old"),
        ("notes/windows", "Wide", "notes"),
        ("empty.txt", "", ""),
    ]
    assert (report.format, report.place, report.skipped_count) == ("zip", "file", 4)
    assert report.skipped[2].reason == "'logo' is not a text file."
    assert report.warnings == ["File 4: The file was read as cp1252. If letters look wrong, pass `encoding`."]


def test_a_damaged_letter_spoils_neither_its_file_nor_the_zip():
    documents, report = read(zipped({"a.txt": (FRENCH * 3).encode() + b"\xc3 cut", "b.txt": "b"}), "f.zip")
    assert documents[0].text == FRENCH * 3 + "\ufffd cut"
    assert report.warnings[0].startswith("File 1: The file has a damaged letter")


def test_names_are_utf8_even_where_the_zip_does_not_say_so():
    content = zipped({"XX.txt": "a", "b.txt": "b"}).replace(b"XX", "é".encode())
    assert [document.id for document in read(content, "f.zip")[0]] == ["é.txt", "b.txt"]


def test_folders_can_be_the_labels():
    documents, _ = read(zipped({"sport/1.txt": "a", "art/1.txt": "b"}), "f.zip", label_column="folder")
    assert [document.label for document in documents] == ["sport", "art"]


def test_one_table_is_read_as_that_table_and_several_need_a_choice():
    _, report = read(zipped({"a/b.csv": TABLE, "a/notes.pdf": "%PDF"}), "f.zip")
    assert (report.format, report.compression, report.member) == ("csv", "zip", "a/b.csv")
    several = zipped({"a.csv": TABLE, "b.csv": "text\nother\n"})
    assert refusal(several, "f.zip").startswith("ambiguous_file: The zip holds 'a.csv', 'b.csv'")
    assert texts(several, "f.zip", member="b.csv") == ["other"]
    assert texts(several, "f.zip", format="zip") == [TABLE, "text\nother\n"]
    assert "Pass one of 'a.csv', 'b.csv'" in refusal(several, "f.zip", member="c.csv")


def test_one_text_file_is_its_lines_unless_it_is_added_to_others():
    one = zipped({"c.txt": "first\nsecond"})
    assert texts(one, "f.zip") == ["first", "second"]
    assert texts(one, "f.zip", earlier=read(zipped({"a.txt": "a", "b.txt": "b"}), "f.zip")[1]) == ["first\nsecond"]


def with_password(content):
    flags = content.index(b"PK\1\2") + 8
    return content[:flags] + b"\1" + content[flags + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({}), "unreadable_file: 'f' holds no documents"),
        (zipped({"a.pdf": "%PDF"}), "'a.pdf' is not a text file"),
        (zipped({"a.csv": TABLE})[:-9], "unreadable_file: 'f' is damaged"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_STORED).replace(b"late", b"lost"), "'a.csv' is damaged"),
        (with_password(zipped({"a.csv": TABLE})), "unreadable_file: 'a.csv' is encrypted"),
        (zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2), "unsupported_file"),
        (gzip.compress(TABLE.encode())[:-9], "unreadable_file: 'f' is damaged"),
        (gzip.compress(gzip.compress(gzip.compress(TABLE.encode()))), "packed over and over"),
    ],
    ids=["empty", "no text", "cut", "changed", "encrypted", "bzip2", "cut gzip", "nested"],
)
def test_refusals_name_the_cause(content, message):
    assert message in refusal(content, "f")


@pytest.mark.parametrize(
    "content", [zipped({"a.txt": FRENCH, "b/c.txt": FRENCH}), gzip.compress(TABLE.encode())], ids=["zip", "gzip"]
)
def test_damage_anywhere_is_read_or_refused(content):
    generator, refused = random.Random(0), 0
    for place in range(len(content)):
        try:
            read(content[:place] + generator.randbytes(1) + content[place + 1 :], "f")
        except ProblemError:
            refused += 1
    assert refused > len(content) / 3


def test_limits(monkeypatch):
    repetitive = b"text\n" * 200_000
    monkeypatch.setattr(archive, "MOST_TEXT_BYTES", 1000)
    assert refusal(zipped({"a.txt": repetitive, "b.txt": "b"})).startswith("too_large: 'a.txt' has over")
    monkeypatch.setattr(packing, "ALWAYS_ALLOWED_BYTES", 1000)
    for content in (gzip.compress(repetitive), zipped({"a.csv": repetitive})):
        assert refusal(content).startswith("too_large: 'file.csv' unpacks to over")
    monkeypatch.setattr(packing, "MOST_ENTRIES", 2)
    assert refusal(zipped(dict.fromkeys("abc", "a"))).startswith("too_large: 'file.csv' has over 2 entries")
