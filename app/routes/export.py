from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from app.dependencies import found
from app.downloads import download_headers, download_of
from app.exports import ExportTable, as_csv, as_jsonl
from app.results import Chosen, Result
from store import corpora

router = APIRouter(tags=["results"])
_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_WRITERS = {"jsonl": as_jsonl, "csv": as_csv}


def _open_while_streaming(chosen: Chosen) -> Iterator[Result]:
    """FastAPI ends this after the response, so the connection is freed even if the client leaves half way."""
    with chosen.open() as result:
        yield result


@router.get("/export", response_class=StreamingResponse, responses=download_of(_MEDIA_TYPES))
def export(
    chosen: Chosen, result: Annotated[Result, Depends(_open_while_streaming)], format: Literal["jsonl", "csv"] = "jsonl"
) -> StreamingResponse:
    """Every document once, in input order, with the user's columns and its cluster."""
    corpus_id = result.model.corpus_id
    table = ExportTable(
        result, found(corpora.find(result.connection, chosen.workspace, corpus_id), "corpus", corpus_id)
    )
    headers = download_headers(result.model.id, f"clusters.{format}")
    return StreamingResponse(_WRITERS[format](table), headers=headers, media_type=_MEDIA_TYPES[format])
