"""Tells a file's format by its content, and hands it to that format's reader."""

from app.problems import ProblemError
from app.uploads.archive import find_table, path_of, read_archive
from app.uploads.binary.tables import check_workbook_size, read_parquet, read_workbook, workbook_format
from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.delimited import read_delimited
from app.uploads.header import Clues
from app.uploads.json_rows import is_json, read_json
from app.uploads.packing import Source, damaged, encrypted, gunzip, open_entry, open_zip
from app.uploads.source import Table, TextFile, detect_encoding, doubt_about

_GZIP, _ZIP, _EMPTY_ZIP, _OFFICE_97 = b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0"
_PARQUET, _ENCRYPTED_PARQUET = b"PAR1\x15", b"PARE"
_TEXT_FORMATS = ("csv", "tsv", "txt", "jsonl", "json")
_BINARY_SUFFIXES = {".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods", ".zip"}
_OTHER_SUFFIXES = {".htm", ".html", ".pdf", ".rtf", ".xml", ".tar", ".tgz", ".doc", ".ppt", ".msg", ".odt", ".odp"}
_MOST_WRAPPINGS = 2


def open_table(
    source: Source, choice: ColumnChoice, earlier: ReadReport | None, wrappings: int = 0
) -> tuple[Table, ReadReport]:
    if source.suffix in _OTHER_SUFFIXES and not choice.format:
        raise _unsupported(source)
    if wrappings > _MOST_WRAPPINGS:
        raise ProblemError("unsupported_file", f"{source.name!r} is packed over and over. Unpack it first.")
    if source.starts_with(_GZIP):
        table, report = open_table(gunzip(source), choice, earlier, wrappings + 1)
        report.compression = "gzip"
    elif source.starts_with(_ZIP, _EMPTY_ZIP):
        table, report = _open_zip(source, choice, earlier, wrappings)
    elif source.starts_with(_OFFICE_97):
        table, report = read_workbook(source, "xls", choice, earlier)
    elif source.starts_with(_PARQUET) or (source.suffix == ".parquet" and source.starts_with(b"PAR1")):
        table, report = read_parquet(source)
    elif source.suffix == ".parquet" and source.starts_with(_ENCRYPTED_PARQUET):
        raise encrypted(source.name)
    else:
        return _open_text(source, choice, earlier)
    return table, report


def _open_zip(
    source: Source, choice: ColumnChoice, earlier: ReadReport | None, wrappings: int
) -> tuple[Table, ReadReport]:
    archive = open_zip(source)
    if format := workbook_format(archive):
        check_workbook_size(source, archive)
        return read_workbook(source, format, choice, earlier)
    if "[Content_Types].xml" in archive.namelist() or source.suffix in (".numbers", ".pages", ".epub"):
        raise _unsupported(source)
    entry = find_table(archive, choice, earlier)
    if entry is None:
        return read_archive(archive, choice)
    with open_entry(archive, entry) as stream:
        member = source.unpacked(stream, path_of(entry))
    table, report = open_table(member, choice.model_copy(update={"member": None}), earlier, wrappings + 1)
    report.compression, report.member = "zip", member.name
    return table, report


def _open_text(source: Source, choice: ColumnChoice, earlier: ReadReport | None) -> tuple[Table, ReadReport]:
    suffix = f".{choice.format}" if choice.format else source.suffix
    if choice.format not in _TEXT_FORMATS and (choice.format or suffix in _BINARY_SUFFIXES):
        raise damaged(source.name, f"it does not start as a {suffix} file does; if it is text, pass `format`")
    encoding = choice.encoding or detect_encoding(source.file)
    # Some systems export a web page under the name of a workbook.
    if encoding is None or (suffix == ".xls" and source.starts_with(b"<", b"\xef\xbb\xbf<")):
        raise _unsupported(source)
    file = TextFile(source.file, suffix, encoding)
    if choice.format in ("json", "jsonl") or (not choice.format and not choice.delimiter and is_json(file)):
        table, report = read_json(file)
    else:
        table, report = read_delimited(file, choice, Clues.of(choice, earlier))
    if doubt := doubt_about(encoding, choice):
        report.warnings.append(doubt)
    return table, report


def _unsupported(source: Source) -> ProblemError:
    return ProblemError(
        "unsupported_file",
        f"{source.name!r} is of a kind that Shoal does not read. Save it as CSV, TSV, XLSX, Parquet, JSON, JSON Lines, "
        "plain text, or a zip of text files.",
    )
