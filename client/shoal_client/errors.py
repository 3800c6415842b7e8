"""What a call can raise. A problem's class follows its status, and its `code` tells the exact cause."""

from contextlib import suppress
from http import HTTPStatus

import httpx

from shoal_client.schemas import Job, Problem


class ShoalError(Exception):
    pass


class UnreachableError(ShoalError):
    """No answer came, even after retries."""


class ProblemError(ShoalError):
    """The service answered with a problem. `code` is stable, and `detail` names the cause and the cure."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status, self.code, self.detail = problem["status"], problem["code"], problem["detail"]

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class InvalidRequestError(ProblemError):
    """400, 413, 415 or 422: the request, or the file in it, has to change."""


class AccessError(ProblemError):
    """401 or 403."""


class NotFoundError(ProblemError):
    """404."""


class ConflictError(ProblemError):
    """409."""


class UnavailableError(ProblemError):
    """429, 502, 503 or 504, even after retries."""


class JobFailedError(ProblemError):
    def __init__(self, problem: Problem, job: Job) -> None:
        super().__init__(problem)
        self.args, self.job = (problem, job), job


class JobCancelledError(ShoalError):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return f"{self.job['id']} was cancelled."


_CLASS_OF = {
    **dict.fromkeys([400, 413, 415, 422], InvalidRequestError),
    **dict.fromkeys([401, 403], AccessError),
    404: NotFoundError,
    409: ConflictError,
    **dict.fromkeys([429, 502, 503, 504], UnavailableError),
}


def error_in(response: httpx.Response) -> ProblemError:
    """An answer that is not Shoal's, such as a proxy's page, gets the code `unexpected_answer`."""
    status = response.status_code
    sent_to = f", which points to {response.headers['location']}" if response.has_redirect_location else ""
    detail = f"{response.url.netloc.decode()} gave an answer that is not Shoal's: {status}{sent_to}. Check the address."
    problem = Problem(title=response.reason_phrase, status=status, code="unexpected_answer", detail=detail)
    with suppress(ValueError):
        if status >= HTTPStatus.BAD_REQUEST and isinstance(body := response.json(), dict) and body.keys() >= {*problem}:
            problem = response.json()
    return _CLASS_OF.get(status, ProblemError)(problem)
