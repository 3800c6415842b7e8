"""Reads a zip of text files into rows, or finds the one table that a zip holds."""

import io
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from zipfile import ZipFile, ZipInfo

from app.problems import ProblemError
from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.packing import open_entry, suffix_of
from app.uploads.source import Flaw, Row, Table, detect_encoding, doubt_about, listed

MOST_TEXT_BYTES = 40 * 2**20
_UTF8_NAME = 0x800
_TABLES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz"}
_NOT_TEXT = {".pdf", ".rtf", ".ps", ".svg", ".doc", ".docx", ".odt", ".pptx", ".png", ".jpg", ".jpeg", ".gif", ".zip"}
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_ABOUT_THE_DATA = re.compile(r"(?:^|/)(?:read_?me|licen[cs]e|copying|citation)[^/]*$", re.IGNORECASE)


def path_of(entry: ZipInfo) -> str:
    path = entry.filename
    # macOS writes UTF-8 without saying so, and PowerShell writes backslashes.
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return path.replace("\\", "/").removeprefix("./")


def find_table(archive: ZipFile, choice: ColumnChoice, earlier: ReadReport | None) -> ZipInfo | None:
    """The entry to read as a file of its own, or None where each entry is a document."""
    files = {path: entry for path, entry in _files(archive) if not _is_system_file(path, entry)}
    if choice.member:
        if choice.member not in files:
            raise ProblemError(
                "unreadable_file", f"The zip has no {choice.member!r}. Pass one of {listed(files)} as `member`."
            )
        return files[choice.member]
    data = [path for path in files if suffix_of(path) not in _NOT_TEXT and not _ABOUT_THE_DATA.search(path)]
    tables = [path for path in data if suffix_of(path) in _TABLES]
    if choice.format == "zip" or not data:
        return None
    if len(data) == 1:
        # One text is no corpus, so its lines are meant. But it may well be a day's addition to a folder of texts.
        return None if not tables and earlier and earlier.format == "zip" else files[data[0]]
    if 2 * len(tables) >= len(data):
        raise ProblemError(
            "ambiguous_file",
            f"The zip holds {listed(data)}. Pass the table to read as `member`, or format=zip if each file is one "
            "document.",
        )
    return None


def read_archive(archive: ZipFile, choice: ColumnChoice) -> tuple[Table, ReadReport]:
    has_folders = any("/" in path and not _is_system_file(path, entry) for path, entry in _files(archive))
    columns = ["id", "text", "folder"] if has_folders else ["id", "text"]
    report = ReadReport(format="zip", encoding=choice.encoding, columns=columns)
    return Table(partial(_read_files, archive, choice, columns)), report


def _read_files(archive: ZipFile, choice: ColumnChoice, columns: list[str]) -> Iterator[Row]:
    for number, (path, entry) in enumerate(_files(archive), 1):
        if _is_system_file(path, entry):
            yield number, Flaw(f"{path!r:.200} is a hidden file, a system file or a link.")
            continue
        if suffix_of(path) in _TABLES and choice.format != "zip":
            yield number, Flaw(f"{path!r:.200} is a table. To read it instead, pass it as `member`.")
            continue
        content = None if suffix_of(path) in _NOT_TEXT else _read(archive, entry)
        if content is None or not (encoding := choice.encoding or detect_encoding(io.BytesIO(content))):
            yield number, Flaw(f"{path!r:.200} is not a text file.")
            continue
        if doubt := doubt_about(encoding, choice):
            yield number, Flaw(doubt, skipped=False)
        text = _decode(content, encoding, path, "strict" if choice.encoding else "replace")
        if "\ufffd" in text:
            yield number, Flaw("The file has a damaged letter, which is kept as \ufffd.", skipped=False)
        cells = path, text, path.rpartition("/")[0]
        yield number, dict(zip(columns, cells, strict=False))


def _files(archive: ZipFile) -> Iterator[tuple[str, ZipInfo]]:
    return ((path, entry) for entry in archive.infolist() if not (path := path_of(entry)).endswith("/"))


def _is_system_file(path: str, entry: ZipInfo) -> bool:
    return _SYSTEM_FILE.search(path) is not None or stat.S_ISLNK(entry.external_attr >> 16)


def _read(archive: ZipFile, entry: ZipInfo) -> bytes | None:
    """None for a large file that is not text, such as a video."""
    with open_entry(archive, entry) as stream:
        if entry.file_size <= MOST_TEXT_BYTES:
            return stream.read(entry.file_size + 1)
        if detect_encoding(io.BytesIO(stream.read(2**16))) is None:
            return None
    raise ProblemError(
        "too_large",
        f"{path_of(entry)!r} has over {MOST_TEXT_BYTES // 2**20} MiB, which is too much for one document. Remove it, "
        "or pass it as `member` if each of its lines is a document.",
    )


def _decode(content: bytes, encoding: str, path: str, errors: str) -> str:
    try:
        return content.decode(encoding, errors).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise ProblemError(
            "unreadable_file", f"{path!r} cannot be read as {encoding!r}. Save it as UTF-8, or correct `encoding`."
        ) from error
