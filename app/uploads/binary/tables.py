"""Reads workbooks and Parquet files into rows, which a child process unpacks into a temporary file."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from threading import BoundedSemaphore
from typing import IO, Any
from zipfile import ZipFile

from app.problems import ProblemError
from app.uploads import names
from app.uploads.decisions import ColumnChoice, Format, ReadReport
from app.uploads.grid import extend_columns, read_grid
from app.uploads.header import Clues
from app.uploads.packing import Source, damaged, encrypted
from app.uploads.source import EMPTY_ROW, Row, Table, listed

MOST_ROWS = 10_000_000
MOST_WORKBOOK_BYTES = 2**30
MOST_MEMORY = 3 * 2**30
_WORKBOOK_PARTS: dict[str, Format] = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
# Each of these would otherwise set memory aside for every core.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system", "RUST_BACKTRACE": "0"}
_OUT_OF_MEMORY = ("MemoryError", "memory allocation", "bad_alloc", "Cell limit exceeded")
_turns = BoundedSemaphore(2)

Rows = Callable[[], Iterator[tuple[int, Any]]]


def workbook_format(archive: ZipFile) -> Format | None:
    """None for a zip that is no workbook."""
    parts = set(archive.namelist())
    if parts.isdisjoint(["[Content_Types].xml", "META-INF/manifest.xml"]):
        return None
    return next((format for part, format in _WORKBOOK_PARTS.items() if part in parts), None)


def check_workbook_size(source: Source, archive: ZipFile) -> None:
    bounded = replace(source, allowance=min(source.allowance, MOST_WORKBOOK_BYTES))
    bounded.check_size(sum(entry.file_size for entry in archive.infolist()))


def read_workbook(
    source: Source, format: Format, choice: ColumnChoice, earlier: ReadReport | None
) -> tuple[Table, ReadReport]:
    facts, rows = _unpack(source, "workbook", format, wanted=choice.sheet or (earlier and earlier.sheet))
    report = ReadReport(format=format, sheet=facts["sheet"], sheets=facts["sheets"])
    if choice.sheet and not names.find_column(choice.sheet, report.sheets):
        raise ProblemError(
            "unreadable_file", f"There is no sheet {choice.sheet!r}. Pass one of {listed(report.sheets)} as `sheet`."
        )
    if not choice.sheet and len(report.sheets) > 1:
        report.warnings.append(f"Only {report.sheet!r} is read, of {listed(report.sheets)}. For another, pass `sheet`.")
    return read_grid(rows, Clues.of(choice, earlier), report), report


def read_parquet(source: Source) -> tuple[Table, ReadReport]:
    facts, rows = _unpack(source, "parquet", "parquet", most_rows=MOST_ROWS)
    if facts["rows"] > MOST_ROWS:
        raise ProblemError("too_large", f"{source.name!r} has over {MOST_ROWS:,} rows. Split it.")
    report = ReadReport(format="parquet")
    extend_columns(report.columns, facts["columns"])
    return Table(partial(_name_cells, rows, report.columns)), report


def _name_cells(rows: Rows, columns: list[str]) -> Iterator[Row]:
    for number, cells in rows():
        yield number, EMPTY_ROW if cells.count(None) == len(cells) else dict(zip(columns, cells, strict=True))


def _unpack(source: Source, reader: str, format: Format, **options: object) -> tuple[dict[str, Any], Rows]:
    # The workbook reader goes by the extension.
    with _turns, tempfile.NamedTemporaryFile(suffix=f".{format}") as copy, tempfile.TemporaryFile() as log:
        source.file.seek(0)
        shutil.copyfileobj(source.file, copy)
        copy.flush()
        child = [sys.executable, "-P", "-m", "app.uploads.binary.child"]
        command = [*child, reader, copy.name, json.dumps(options), str(MOST_MEMORY)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=os.environ | _ENVIRONMENT) as process:
            try:
                assert process.stdout
                spool = source.unpacked(process.stdout, source.name).file
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            log.seek(0)
            raise _failure(source.name, process.returncode, log.read().decode(errors="replace").replace(copy.name, ""))
    spool.seek(0)
    facts = pickle.load(spool)
    return facts, partial(_replay, spool, spool.tell(), spool.seek(0, os.SEEK_END))


def _replay(spool: IO[bytes], start: int, end: int) -> Iterator[tuple[int, Any]]:
    count = 0
    while start < end:
        spool.seek(start)
        batch = pickle.load(spool)
        start = spool.tell()
        yield from enumerate(batch, count + 1)
        count += len(batch)


def _failure(name: str, status: int, log: str) -> ProblemError:
    if status == -signal.SIGKILL or any(sign in log for sign in _OUT_OF_MEMORY):
        return ProblemError(
            "too_large",
            f"Reading {name!r} takes over {MOST_MEMORY // 2**20:,} MiB of memory. Delete any cells that lie far from "
            "the table, or save it as CSV.",
        )
    if "PasswordError" in log or "crypt" in log:
        return encrypted(name)
    return damaged(name, log.strip().rpartition("\n")[2])
