"""A container's health check: whether the API or a worker on this host is alive."""

import socket

import httpx

from cli.database import explained
from cli.settings import Settings
from store import workers
from store.database import Database


def check(settings: Settings) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = httpx.URL(scheme="http", host=host, port=settings.port, path="/health")
    try:
        answer = httpx.get(address, headers={"Host": "localhost"}, timeout=5, trust_env=False)
    except httpx.TimeoutException:
        raise SystemExit("The API gave no answer in 5 s.") from None
    except httpx.TransportError:
        _check_worker(settings)
        return
    if not answer.is_success:
        raise SystemExit(answer.text)
    print(answer.text)


def _check_worker(settings: Settings) -> None:
    if settings.broker_url:
        with explained(), Database(settings.database_address()).read() as connection:
            if any(worker.host == socket.gethostname() for worker in workers.alive(connection)):
                print("A worker on this host is alive.")
                return
    raise SystemExit(f"No API answers on port {settings.port}, and no worker on this host is alive.")
