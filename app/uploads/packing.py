"""Takes a file out of its gzip or zip, within a bound on how far it may grow."""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, Any

from app.problems import ProblemError

MOST_UNPACKED_BYTES = 4 * 2**30
# Real tables shrink 3 to 30 times. A file built to fill the disk shrinks a thousand times.
MOST_GROWTH = 200
ALWAYS_ALLOWED_BYTES = 512 * 2**20
MOST_ENTRIES = 500_000
_DIRECTORY_BYTES_PER_ENTRY = 300
_ENCRYPTED = 0x1


@dataclass(frozen=True)
class Source:
    file: IO[bytes]
    name: str
    allowance: int
    """How many bytes it may unpack to. That is set by the upload, so that packing twice gains nothing."""
    scratch: ExitStack
    """Closes the temporary files once the documents have been read."""

    @classmethod
    def of(cls, file: IO[bytes], name: str, scratch: ExitStack) -> "Source":
        allowance = max(ALWAYS_ALLOWED_BYTES, MOST_GROWTH * file.seek(0, io.SEEK_END))
        return cls(file, name, min(allowance, MOST_UNPACKED_BYTES), scratch)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def starts_with(self, *signatures: bytes) -> bool:
        self.file.seek(0)
        return self.file.read(8).startswith(signatures)

    def check_size(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > self.allowance:
            raise ProblemError(
                "too_large",
                f"{self.name!r} unpacks to over {self.allowance // 2**20:,} MiB, the limit for a file of its size. "
                "Split it, or send it as plain CSV or JSON Lines.",
            )

    def unpacked(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> "Source":
        """The stream in a temporary file, which can be read many times."""
        file = self.scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while chunk := stream.read(2**20):
            self.check_size(file.tell() + len(chunk))
            file.write(chunk)
        return replace(self, file=file, name=name)


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def damaged(name: str, cause: object) -> ProblemError:
    return ProblemError(
        "unreadable_file", f"{name!r} is damaged or incomplete ({cause!s:.200}). Save or download it again."
    )


def encrypted(name: str) -> ProblemError:
    return ProblemError("unreadable_file", f"{name!r} is encrypted. Save it without a password.")


def gunzip(source: Source) -> Source:
    source.file.seek(0)
    with _unpacking(source.name), gzip.GzipFile(fileobj=source.file, mode="rb") as stream:
        return source.unpacked(stream, source.name[:-3] if source.suffix == ".gz" else source.name)


def open_zip(source: Source) -> zipfile.ZipFile:
    """Trusts the sizes that the entries state, because `zipfile` stops reading an entry there."""
    with _unpacking(source.name):
        if _count_entries(source.file) > MOST_ENTRIES:
            raise ProblemError(
                "too_large", f"{source.name!r} has over {MOST_ENTRIES:,} entries. Send the texts as CSV or JSON Lines."
            )
        archive = zipfile.ZipFile(source.file)
    source.check_size(sum(entry.file_size for entry in archive.infolist()))
    return archive


def _count_entries(file: IO[bytes]) -> int:
    """`ZipFile` loads the whole directory, and has no public way to ask for its size first."""
    internals: Any = zipfile
    if not (end := internals._EndRecData(file)):
        return 0
    return int(max(end[internals._ECD_ENTRIES_TOTAL], end[internals._ECD_SIZE] // _DIRECTORY_BYTES_PER_ENTRY))


@contextmanager
def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if entry.flag_bits & _ENCRYPTED:
        raise encrypted(entry.filename)
    # `zipfile` unpacks the other methods without a bound on memory, or not at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ProblemError(
            "unsupported_file", f"{entry.filename!r} is packed by an unusual method. Zip it again with Deflate."
        )
    with _unpacking(entry.filename):
        if entry.header_offset < 0:
            raise zipfile.BadZipFile("its start is missing")
        with archive.open(entry) as stream:
            yield stream


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise damaged(name, error) from error
