import io
from pathlib import Path
from typing import Any

import pytest

from app.problems import ProblemError
from app.uploads.upload import ColumnChoice, ReadReport, read_upload
from store.records import NewDocument

EXAMPLE = Path(__file__).parents[3] / "examples" / "tickets.csv"


def read(
    content: str | bytes, filename: str = "file.csv", earlier: ReadReport | None = None, **options: Any
) -> tuple[list[NewDocument], ReadReport]:
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    upload = read_upload(file, filename, ColumnChoice(**options), earlier)
    return list(upload.documents), upload.report


def texts(content: str | bytes, filename: str = "file.csv", **options: Any) -> list[str | None]:
    return [document.text for document in read(content, filename, **options)[0]]


def refusal(content: str | bytes, filename: str = "file.csv", **options: Any) -> str:
    with pytest.raises(ProblemError) as caught:
        read(content, filename, **options)
    return f"{caught.value.code}: {caught.value.detail}"
