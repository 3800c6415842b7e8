"""How an attempt ended, as the training process tells its parent."""

from typing import TypedDict

OUT_OF_MEMORY = {
    "code": "out_of_memory",
    "detail": "The job ran out of memory. Give the worker more, or train with fewer documents or a lower k.",
}


class Outcome(TypedDict):
    refusal: dict[str, str] | None
    """A problem that another attempt would meet too."""
    error: dict[str, str] | None
    """One that it might not."""
    reusable: bool
    """Whether the process can take another job."""
