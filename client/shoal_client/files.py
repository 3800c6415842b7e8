"""Files to send and to write."""

import io
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias

Location: TypeAlias = str | os.PathLike[str]
File: TypeAlias = Location | IO[bytes] | tuple[str, IO[bytes] | bytes]
"""A path, a file that is open in binary mode, or a name and the content."""


@contextmanager
def rereadable(file: File) -> Iterator[tuple[str, IO[bytes]]]:
    """Its name and a stream that can go back to its start, as a retry must."""
    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(Path(file).open("rb"))
        name, content = file if isinstance(file, tuple) else (Path(str(getattr(file, "name", "file"))).name, file)
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        if stream.seekable():
            stream.seek(0)
        # httpx takes the length from the file on disk, which under `gzip.open` and the like is not what is read.
        if not (stream.seekable() and isinstance(stream, io.BytesIO | io.BufferedReader | io.BufferedRandom)):
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.flush()
            stream = copy
        yield name.encode(errors="replace").decode(), stream


@contextmanager
def replacing(location: Location) -> Iterator[IO[bytes]]:
    """The file changes only once all of it has been written."""
    target = Path(location).resolve()
    draft = target.with_name(f".shoal-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
