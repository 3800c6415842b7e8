from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from app.choosing import Chosen, ModelChoice
from app.downloads import download_headers, download_of
from app.exports.rows import Outlet
from app.filtering import Filtered, matching
from app.results import Answer, reason_of
from models.analyses.neighbours import EmbeddingIndex
from models.arrays import Integers
from store.filters import Filter

router = APIRouter(prefix="/embeddings", tags=["results"])
_MEDIA_TYPES = {"npy": "application/octet-stream", "parquet": "application/vnd.apache.parquet"}
_ROWS_AT_ONCE = 20_000


class DocumentEmbedding(Answer):
    document_id: str
    embedding: list[float] | None
    reason: str | None = Field(description="Why `embedding` is null.")


@router.get("", response_class=Response, responses=download_of(_MEDIA_TYPES))
def download_embeddings(chosen: Chosen, filtered: Filtered, format: Literal["npy", "parquet"] = "npy") -> Response:
    """All embeddings, in the export's order. A document without a cluster has a row of zeros."""
    with chosen.open() as result:
        index, only = result.embeddings, filtered.of(result)
        if format == "npy":
            among = matching(result, only)
            content = _as_npy(index, index.positions if among is None else among)
        else:
            content = _as_parquet(index, replace(chosen, model_id=result.model.id), only)
    headers = download_headers(result.model.id, f"embeddings.{format}")
    return StreamingResponse(content, headers=headers, media_type=_MEDIA_TYPES[format])


@router.get("/{document_id:path}", response_model=DocumentEmbedding)
def get_embedding(document_id: str, chosen: Chosen) -> Any:
    with chosen.open_at(document_id) as (result, document):
        [vector], reason = result.embeddings.vectors_at([document.position]), reason_of(document)
        return result.answer(document_id=document_id, embedding=None if reason else vector.tolist(), reason=reason)


def _as_npy(index: EmbeddingIndex, positions: Integers) -> Iterator[bytes]:
    header, shape = BytesIO(), (len(positions), index.vectors.shape[1])
    np.lib.format.write_array_header_1_0(
        header, {"descr": index.vectors.dtype.str, "fortran_order": False, "shape": shape}
    )
    yield header.getvalue()
    for start in range(0, len(positions), _ROWS_AT_ONCE):
        yield index.vectors_at(positions[start : start + _ROWS_AT_ONCE]).tobytes()


def _as_parquet(index: EmbeddingIndex, chosen: ModelChoice, only: Filter) -> Iterator[bytes]:
    """Holds no connection while the client reads. If the model is deleted meanwhile, the download breaks off."""
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

    dimensions, outlet, after = index.vectors.shape[1], Outlet(), -1
    schema = pa.schema({"id": pa.large_string(), "embedding": pa.list_(pa.float32(), dimensions)})
    with pq.ParquetWriter(outlet, schema, compression="zstd", use_dictionary=False) as writer:
        while True:
            with chosen.open() as result:
                rows = result.documents.ids(after, _ROWS_AT_ONCE, only)
            if not rows:
                break
            positions, ids = zip(*rows, strict=True)
            vectors = pa.FixedSizeListArray.from_arrays(index.vectors_at(positions).ravel(), dimensions)
            writer.write_batch(pa.record_batch([ids, vectors], schema))
            after = positions[-1]
            yield outlet.drain()
    with chosen.open():
        pass
    yield outlet.drain()
