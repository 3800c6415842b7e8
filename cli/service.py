"""Wires the store, the API and the workers together."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import uvicorn
from alembic.util import CommandError
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from app.guard import Access, is_loopback
from app.main import create_app
from cli.settings import Settings
from migrations.upgrade import upgrade
from store.database import Database
from worker.local import LocalWorker
from worker.sweeper import Sweeper


def read_settings(**given: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (f"SHOAL_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise SystemExit("\n".join(faults)) from None


def serve(settings: Settings) -> None:
    server, listener = prepare_server(settings)
    print(f"Shoal is at {address_of(listener)}; its OpenAPI page is at /docs.", flush=True)
    server.run([listener])


def prepare_server(settings: Settings) -> tuple[uvicorn.Server, socket.socket]:
    api_key = settings.api_key and settings.api_key.get_secret_value()
    is_public = not is_loopback(settings.host)
    if is_public and not api_key:
        raise SystemExit(f"Set SHOAL_API_KEY to serve on {settings.host}. Without a key, Shoal serves only loopback.")
    listener = _listen(settings.host, settings.port)
    database = _open_database(settings)
    local_worker = None
    if settings.broker_url:
        from store.wakeup import Broker

        wake = Broker(settings.broker_url.get_secret_value()).wake
    else:
        local_worker = LocalWorker(database, settings.lease_seconds)
        wake = local_worker.wake

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        sweeper = Sweeper(database, settings.lease_seconds, wake)
        with local_worker.running() if local_worker else nullcontext(), sweeper.running():
            yield
        database.engine.dispose()

    hosts = frozenset(settings.allowed_hosts.lower().replace(",", " ").split())
    # A key already defeats DNS rebinding, and a public service cannot know the names that it is reached by.
    access = Access(api_key or None, hosts, any_host=is_public and not hosts)
    app = create_app(database, wake, access, lifespan)
    # The access log would hold document ids.
    config = uvicorn.Config(app, access_log=False, log_level="warning", timeout_graceful_shutdown=10)
    return uvicorn.Server(config), listener


def work(settings: Settings) -> None:
    from worker.celery_worker import run_celery_worker

    if not settings.broker_url:
        raise SystemExit("Set SHOAL_BROKER_URL to run a Celery worker. Without it, `shoal serve` has its own worker.")
    run_celery_worker(_open_database(settings), settings.broker_url.get_secret_value(), settings.lease_seconds)


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SystemExit(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None


def _open_database(settings: Settings) -> Database:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        database = Database(settings.database_address())
        upgrade(database)
    except OSError as error:
        raise SystemExit(f"Cannot use the data folder: {error}. Choose another --data-dir.") from None
    except DBAPIError as error:
        raise SystemExit(f"Cannot open the database: {error.orig}") from None
    except CommandError as error:
        raise SystemExit(f"The database is from a later release of Shoal. Upgrade to use it. ({error})") from None
    return database
