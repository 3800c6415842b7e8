from typing import TYPE_CHECKING, Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from app.choosing import Chosen
from app.downloads import download_headers, download_of
from app.exports.formats import FORMATS
from app.exports.table import ExportTable
from app.filtering import Filtered

router = APIRouter(tags=["results"])
_MEDIA_TYPES = {name: format.media_type for name, format in FORMATS.items()}
if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[*FORMATS]


@router.get("/export", response_class=StreamingResponse, responses=download_of(_MEDIA_TYPES))
def export(chosen: Chosen, filtered: Filtered, format: FormatName = "jsonl") -> StreamingResponse:
    """Every document once, in input order, with the user's columns and its cluster."""
    table = ExportTable(chosen, filtered)
    headers = download_headers(table.model_id, f"clusters.{format}")
    return StreamingResponse(FORMATS[format].write(table), headers=headers, media_type=_MEDIA_TYPES[format])
