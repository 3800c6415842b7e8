from io import BytesIO
from typing import Any, Literal

import numpy as np
import polars as pl
from fastapi import APIRouter, Response
from pydantic import Field

from app.downloads import download_headers, download_of
from app.filtering import Filtered, matching
from app.results import Answer, Chosen, reason_of

router = APIRouter(prefix="/embeddings", tags=["results"])
_MEDIA_TYPES = {"npy": "application/octet-stream", "parquet": "application/vnd.apache.parquet"}


class DocumentEmbedding(Answer):
    document_id: str
    embedding: list[float] | None
    reason: str | None = Field(description="Why `embedding` is null.")


@router.get("", response_class=Response, responses=download_of(_MEDIA_TYPES))
def download_embeddings(chosen: Chosen, filtered: Filtered, format: Literal["npy", "parquet"] = "npy") -> Response:
    """All embeddings, in the export's order. A document without a cluster has a row of zeros."""
    file = BytesIO()
    with chosen.open() as result:
        if format == "npy":
            among = matching(result, filtered.of(result))
            np.save(file, result.embeddings.vectors if among is None else result.embeddings.vectors_at(among))
        else:
            rows = result.documents.ids(filtered.of(result))
            ids, vectors = (
                pl.Series([row.id for row in rows], dtype=pl.String),
                result.embeddings.vectors_at([row.position for row in rows]),
            )
            pl.DataFrame({"id": ids, "embedding": vectors}).write_parquet(file)
    headers = download_headers(result.model.id, f"embeddings.{format}")
    return Response(file.getbuffer(), headers=headers, media_type=_MEDIA_TYPES[format])


@router.get("/{document_id:path}", response_model=DocumentEmbedding)
def get_embedding(document_id: str, chosen: Chosen) -> Any:
    with chosen.open() as result:
        document = result.document(document_id)
        [vector], reason = result.embeddings.vectors_at([document.position]), reason_of(document)
        return result.answer(document_id=document_id, embedding=None if reason else vector.tolist(), reason=reason)
