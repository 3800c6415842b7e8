"""What every format is read from, lines of text, and what it is read into, rows."""

import io
import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, islice
from typing import IO, Any

import chardet

from app.cleaning import MOST_COLUMNS, is_storable
from app.problems import ProblemError
from app.uploads.decisions import ColumnChoice

SAMPLE_ROWS = 500
LONGEST_LINE = 64_000_000
_CONTROL_BYTES = bytes([*range(0x09), *range(0x0E, 0x20)])
_MOST_STRAY_SHARE = 0.01
_MOST_DAMAGED_SHARE = 0.1

Cells = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Flaw:
    """Stands before a row that was read with a doubt, or in place of one that is no document."""

    reason: str
    skipped: bool = True


EMPTY_ROW = Flaw("The row is empty.")

Row = tuple[int, Cells | Flaw]


@dataclass(frozen=True)
class Table:
    rows: Callable[[], Iterator[Row]]
    """Starts a new pass over the file, so that a question about all rows is answered without holding them."""

    def records(self) -> Iterator[Cells]:
        return (cells for _, cells in self.rows() if not isinstance(cells, Flaw))

    def values(self, column: str) -> Iterator[Any]:
        return (cells.get(column) for cells in self.records())


class _BorrowedText(io.TextIOWrapper):
    def close(self) -> None:
        """Leaves the file open for the next pass, and for its owner to close."""


@dataclass(frozen=True)
class TextFile:
    file: IO[bytes]
    suffix: str
    encoding: str

    def lines(self) -> Iterator[str]:
        self.file.seek(0)
        lines_read = 0
        try:
            for line in iter(partial(_BorrowedText(self.file, self.encoding, newline="").readline, LONGEST_LINE), ""):
                lines_read += 1
                if len(line) == LONGEST_LINE:
                    raise ProblemError(
                        "too_large",
                        f"Line {lines_read} has over {LONGEST_LINE:,} characters. Put each document on a line of its "
                        "own, as in CSV or JSON Lines.",
                    )
                yield line.removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            number = lines_read + 1 + error.object.count(b"\n", 0, error.start)
            raise ProblemError(
                "unreadable_file",
                f"Line {number} holds the bytes {error.object[error.start : error.end].hex(' ')}, which are not "
                f"{self.encoding}. Save the file as UTF-8, or name its encoding with the `encoding` option.",
            ) from error
        except (LookupError, ValueError) as error:
            raise ProblemError(
                "unreadable_file", f"The file cannot be read as {self.encoding!r}. Correct or leave out `encoding`."
            ) from error


def detect_encoding(file: IO[bytes]) -> str | None:
    """None for a binary file."""
    file.seek(0)
    evidence = bytearray()
    # chardet weighs only the start of what it is given, and plain ASCII lines would tell it nothing.
    for line in iter(partial(file.readline, chardet.DEFAULT_MAX_BYTES), b""):
        if not line.isascii() or 0 in line:
            evidence += line
            if len(evidence) > chardet.DEFAULT_MAX_BYTES:
                break
    # Among the few lines that were picked, one stray NUL would be enough to pass for a binary file.
    legible = evidence.translate(None, _CONTROL_BYTES)
    if len(evidence) - len(legible) <= _MOST_STRAY_SHARE * file.tell():
        if legible.isascii():
            return "utf-8"
        evidence = legible
        # For one damaged letter chardet would choose a code page, and garble all the others.
        letters = evidence.decode(errors="replace")
        if 0 < letters.count("\ufffd") < _MOST_DAMAGED_SHARE * (len(letters) - len(letters.encode("ascii", "ignore"))):
            return "utf-8"
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(evidence, encoding_era=era, prefer_superset=True, compat_names=False)["encoding"]


def doubt_about(encoding: str, choice: ColumnChoice) -> str | None:
    is_sure = choice.encoding or encoding.startswith("utf")
    return None if is_sure else f"The file was read as {encoding}. If letters look wrong, pass `encoding`."


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"{name!r:.100}" for name in islice(names, 50))


def check_columns(columns: Collection[str]) -> None:
    if damaged := next(filterfalse(is_storable, columns), None):
        raise ProblemError(
            "unreadable_file", f"The column name {damaged!r:.60} is damaged. Rename it, or pass `encoding`."
        )
    if len(columns) > MOST_COLUMNS:
        raise ProblemError(
            "unreadable_file", f"The file has more than {MOST_COLUMNS} columns. Put each document in a row of its own."
        )


def as_string(value: Any) -> str | None:
    """A cell as a string; None for JSON's null, arrays and objects, and for the NaN that pandas writes for a gap."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        # pandas writes the integers of a column with gaps as floats.
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    return json.dumps(value) if isinstance(value, int) else None
