"""How an attempt ended, as the training process tells its parent."""

from typing import TypedDict

OUT_OF_MEMORY = {
    "code": "out_of_memory",
    "detail": "The job ran out of memory. Give the worker more, or train with fewer documents or a lower k.",
}
STALLED = {"code": "job_stalled", "detail": "The job stopped making progress. Check the worker's log, then try again."}
DISK_FULL = {
    "code": "disk_full",
    "detail": "The worker's disk is full. Make room in its temporary and cache folders, then try again.",
}
DATABASE_FAILED = {
    "code": "database_unavailable",
    "detail": "The job could not use the database, which was down or full. Check its disk, then try again.",
}


class Outcome(TypedDict):
    refusal: dict[str, str] | None
    """A problem that another attempt would meet too."""
    error: dict[str, str] | None
    """One that it might not."""
    reusable: bool
    """Whether the process can take another job."""
