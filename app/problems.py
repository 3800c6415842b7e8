"""Every error is an RFC 9457 problem with a code from one table."""

import json
from http import HTTPStatus

from pydantic import BaseModel, Field
from starlette.responses import Response

MEDIA_TYPE = "application/problem+json"
STATUS_OF = {
    "malformed_request": 400,
    "foreign_host": 400,
    "ambiguous_model": 400,
    "unauthorized": 401,
    "foreign_origin": 403,
    "read_only_key": 403,
    "forbidden": 403,
    "not_found": 404,
    "corpus_not_found": 404,
    "job_not_found": 404,
    "model_not_found": 404,
    "document_not_found": 404,
    "cluster_not_found": 404,
    "comparison_not_found": 404,
    "no_model": 404,
    "method_not_allowed": 405,
    "job_finished": 409,
    "model_is_current": 409,
    "model_not_current": 409,
    "nothing_to_undo": 409,
    "name_taken": 409,
    "model_too_new": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "unsupported_file": 415,
    "invalid_request": 422,
    "invalid_document": 422,
    "duplicate_id": 422,
    "unreadable_file": 422,
    "ambiguous_file": 422,
    "unknown_column": 422,
    "no_text_column": 422,
    "too_few_documents": 422,
    "k_too_large": 422,
    "no_usable_text": 422,
    "vectors_missing": 422,
    "no_times": 422,
    "cannot_split": 422,
    "not_supported": 422,
    "encoder_not_allowed": 422,
    "idempotency_key_reused": 422,
    "too_many_jobs": 429,
    "internal_error": 500,
    "training_failed": 500,
    "worker_lost": 500,
    "job_stalled": 500,
    "out_of_memory": 500,
    "encoder_unavailable": 503,
    "database_unavailable": 503,
    "no_workers": 503,
    "disk_full": 507,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.", examples=["duplicate_id"])
    detail: str = Field(description="The cause and the cure, for people.")

    @classmethod
    def of(cls, code: str, detail: str) -> "Problem":
        status = STATUS_OF[code]
        return cls(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)


class ProblemError(Exception):
    """A request that cannot be served. `detail` names the cause and the cure."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


def problem_response(code: str, detail: str, headers: dict[str, str] | None = None) -> Response:
    problem = Problem.of(code, detail)
    headers = (headers or {}) | ({"Retry-After": "5"} if problem.status in (429, 503) else {})
    # The detail may quote a lone surrogate, which only an ASCII escape can carry.
    return Response(json.dumps(vars(problem)), problem.status, headers, MEDIA_TYPE)
