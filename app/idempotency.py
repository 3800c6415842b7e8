"""The answer to a request that creates something. With an Idempotency-Key, a retry gets the first answer again."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from sqlalchemy import Connection
from starlette.datastructures import FormData

from app.bodies import body_of
from app.dependencies import Store, Workspace
from app.problems import ProblemError
from store import receipts
from store.database import Database


class AlreadyAnsweredError(Exception):
    """Ends a retry, and undoes whatever it had done."""

    def __init__(self, response: Response) -> None:
        self.response = response


@dataclass(frozen=True)
class Reply:
    workspace: int
    name: str | None = None
    fingerprint: str = ""

    def send(
        self, connection: Connection, corpus_key: int, status: int, answer: BaseModel, location: str | None = None
    ) -> Response:
        """Call it last in the transaction that creates, so that the two are stored together or not at all."""
        kept: dict[str, Any] = {"status": status, "location": location, "body": answer.model_dump_json()}
        about = {"corpus_key": corpus_key, "fingerprint": self.fingerprint}
        if self.name and not receipts.keep(connection, self.workspace, self.name, **kept, **about):
            self.repeat_earlier(connection)
        return _response(**kept)

    def repeat_earlier(self, connection: Connection) -> None:
        if not self.name or (earlier := receipts.find(connection, self.workspace, self.name)) is None:
            return
        if earlier.fingerprint != self.fingerprint:
            raise ProblemError(
                "idempotency_key_reused", "This Idempotency-Key went with another request. Use a new one."
            )
        response = _response(earlier.status, earlier.location, earlier.body)
        response.headers["Idempotent-Replayed"] = "true"
        raise AlreadyAnsweredError(response)


def _response(status: int, location: str | None, body: str) -> Response:
    return Response(body, status, {"Location": location} if location else None, "application/json")


async def _reply(
    request: Request,
    database: Store,
    workspace: Workspace,
    name: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            pattern=r"^[ -~]{1,255}$",
            description="For 24 hours, the same request with this key gets the same answer and creates nothing more.",
        ),
    ] = None,
) -> Reply:
    if name is None:
        return Reply(workspace)
    address = f"{request.scope['path']}?{request.url.query}"
    return await run_in_threadpool(_unanswered, database, workspace, name, address, await body_of(request))


def _unanswered(database: Database, workspace: int, name: str, address: str, body: bytes | FormData) -> Reply:
    # A form's own bytes will not do: each sending has a new boundary.
    parts = body if isinstance(body, bytes) else ascii(sorted(map(_form_part, body.multi_items()))).encode()
    reply = Reply(workspace, name, hashlib.sha256(ascii(address).encode() + parts).hexdigest())
    with database.read() as connection:
        reply.repeat_earlier(connection)
    return reply


def _form_part(item: tuple[str, Any]) -> tuple[str, str]:
    name, value = item
    if isinstance(value, str):
        return name, value
    digest = hashlib.file_digest(value.file, "sha256").hexdigest()
    value.file.seek(0)
    return name, f"{value.filename}:{digest}"


Once = Annotated[Reply, Depends(_reply)]
