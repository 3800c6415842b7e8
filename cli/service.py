"""Wires the store, the API and the workers together."""

import gc
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager

import uvicorn

from app.access import Access
from app.guard import is_loopback
from app.limits import Limits
from app.main import create_app
from cli.database import open_database
from cli.settings import Settings, listed
from store import keys
from store.database import Database
from worker.lanes import LocalWorker
from worker.logs import log_as_json
from worker.sweeper import Sweeper


def serve(settings: Settings) -> None:
    server, listener = prepare_server(settings)
    print(f"Shoal is at {address_of(listener)}; its OpenAPI page is at /docs.", flush=True)
    # A full collection would walk all that was imported, and hold every request up for a tenth of a second.
    gc.freeze()
    # Batches of rows hold no cycles, and by default each would be walked several times.
    gc.set_threshold(10_000)
    # A request lets go of the interpreter many times, and each time waits this long for an upload to do the same.
    sys.setswitchinterval(0.0001)
    server.run([listener])


def prepare_server(settings: Settings) -> tuple[uvicorn.Server, socket.socket]:
    log_as_json(settings.log_level)
    database = open_database(settings, migrates=True)
    access = _access(settings, database)
    listener = _listen(settings.host, settings.port)
    background: AbstractContextManager[None]
    if settings.broker_url:
        from store.wakeup import Broker

        wake = Broker(settings.broker_url.get_secret_value(), database).wake
        background = Sweeper(database, settings.lease_seconds, wake).running()
    else:
        local_worker = LocalWorker(database, settings.terms)
        wake, background = local_worker.wake, local_worker.running()

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        with background:
            yield
        database.close()

    app = create_app(database, wake, access, _limits(settings), lifespan)
    # Uvicorn's access log would hold document ids.
    config = uvicorn.Config(app, access_log=False, log_config=None, timeout_graceful_shutdown=10)
    return uvicorn.Server(config), listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _access(settings: Settings, database: Database) -> Access:
    api_key = settings.api_key.get_secret_value() if settings.api_key else None
    access = Access(
        api_key, frozenset(settings.allowed_hosts.lower().replace(",", " ").split()), not is_loopback(settings.host)
    )
    with database.read() as connection:
        if access.is_public and not api_key and not keys.every(connection):
            cure = f"Set SHOAL_API_KEY, or run `shoal keys create`, to serve on {settings.host}."
            raise SystemExit(f"{cure} Without a key, Shoal serves only loopback.")
    return access


def _limits(settings: Settings) -> Limits:
    given = {
        "upload_mib": settings.max_upload_mib,
        "documents": settings.max_documents,
        "queued_jobs": settings.max_queued_jobs,
    }
    encoders = (
        tuple(name for name in listed(settings.encoders) if name != "none") if settings.encoders else Limits.encoders
    )
    return Limits(**{name: value for name, value in given.items() if value}, encoders=encoders)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SystemExit(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
