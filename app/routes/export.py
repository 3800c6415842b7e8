from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from app.downloads import download_headers, download_of
from app.exports import ExportTable, as_csv, as_jsonl
from app.results import Chosen

router = APIRouter(tags=["results"])
_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_WRITERS = {"jsonl": as_jsonl, "csv": as_csv}


@router.get("/export", response_class=StreamingResponse, responses=download_of(_MEDIA_TYPES))
def export(chosen: Chosen, format: Literal["jsonl", "csv"] = "jsonl") -> StreamingResponse:
    """Every document once, in input order, with the user's columns and its cluster."""
    table = ExportTable(chosen)
    headers = download_headers(table.model_id, f"clusters.{format}")
    return StreamingResponse(_WRITERS[format](table), headers=headers, media_type=_MEDIA_TYPES[format])
