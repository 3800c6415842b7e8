"""The limits that an operator can move. The fixed ones stand beside what they bound."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from sqlalchemy import Connection

from app.problems import ProblemError
from models.encoders.choice import ENGLISH_ENCODER, GPU_ENCODER
from models.options import TrainingOptions
from store import jobs

Options = TypeVar("Options", bound=TrainingOptions)
_SENTENCE_TRANSFORMERS = (
    "all-MiniLM-L6-v2",
    "all-MiniLM-L12-v2",
    "all-mpnet-base-v2",
    "paraphrase-multilingual-MiniLM-L12-v2",
)


@dataclass(frozen=True)
class Limits:
    upload_mib: int = 4096
    documents: int = 10_000_000
    queued_jobs: int = 1000
    encoders: tuple[str, ...] = (ENGLISH_ENCODER, *(f"sentence-transformers/{name}" for name in _SENTENCE_TRANSFORMERS))

    def check_documents(self, count: int) -> None:
        if count > self.documents:
            raise ProblemError("too_large", f"A corpus may have {self.documents:,} documents. Split this one.")

    def check_queue(self, connection: Connection, workspace: int, more: int = 1) -> None:
        if (waiting := jobs.count_queued(connection, workspace)) + more > self.queued_jobs:
            cure = "Wait for some to finish, or cancel them."
            raise ProblemError("too_many_jobs", f"{waiting:,} jobs are queued, and {self.queued_jobs:,} may be. {cure}")

    def permitted(self, options: Options) -> Options:
        """A name is a path or an address to the worker, so only the operator's own get there."""
        if options.encoder not in ("auto", "none", "provided", *self.encoders):
            allowed = ", ".join(("auto", "none", "provided", *self.encoders))
            raise ProblemError("encoder_not_allowed", f"encoder: must be one of {allowed}. SHOAL_ENCODERS sets these.")
        if options.encoder == "auto" and ENGLISH_ENCODER not in self.encoders:
            return options.model_copy(update={"encoder": "none"})
        allows_gpu_encoder = options.encoder != "auto" or GPU_ENCODER in self.encoders
        return options.model_copy(update={"gpu_encoder_allowed": allows_gpu_encoder})


async def _limits(request: Request) -> Any:
    return request.app.state.limits


Limited = Annotated[Limits, Depends(_limits)]
