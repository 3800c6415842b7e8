"""The Python client of Shoal, the text-clustering service."""

from shoal_client.client import Shoal
from shoal_client.clustering import Clustering
from shoal_client.downloads import Download
from shoal_client.errors import (
    AccessError,
    ConflictError,
    InvalidRequestError,
    JobCancelledError,
    JobFailedError,
    NotFoundError,
    ProblemError,
    ShoalError,
    UnavailableError,
    UnreachableError,
)

__all__ = [
    "AccessError",
    "Clustering",
    "ConflictError",
    "Download",
    "InvalidRequestError",
    "JobCancelledError",
    "JobFailedError",
    "NotFoundError",
    "ProblemError",
    "Shoal",
    "ShoalError",
    "UnavailableError",
    "UnreachableError",
]
