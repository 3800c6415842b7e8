"""Seconds, once each. `serve` and `worker` count until they are ready, on the restored database.
`keys create` and `keys revoke` wait a second, so that every API process knows."""

import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

import psycopg
import typer.main

from benchmarks.measures import timed
from benchmarks.times.trial import Trial, figure
from cli.main import shoal
from tests.harness.servers import wait_for
from tests.harness.service import SHOAL, Service, environment


def measure(trial: Trial) -> Iterator[tuple[str, str]]:
    trial.stored(train=True)
    trial.warm_up()
    seconds = dict(_times(trial))
    if missing := typer.main.get_command(shoal).commands.keys() - {name.split()[0] for name in seconds}:
        raise SystemExit(f"No time is taken of: {', '.join(missing)}.")
    return ((f"`shoal {name}`", "" if each is None else figure(each)) for name, each in seconds.items())


def _times(trial: Trial) -> Iterator[tuple[str, float | None]]:
    """None where the command has nothing to do with this kind of database."""
    service, backup = trial.service, trial.folder / "backup"
    restored = Service(trial.folder, **_empty_database(trial))

    def run(on: Service, *arguments: Any) -> tuple[float, str]:
        options = {"env": environment(**on.settings), "capture_output": True, "text": True, "check": True}
        return timed(lambda: subprocess.run([SHOAL, *arguments], **options).stdout)

    for name in "--help", "openapi", "health":
        yield name, run(service, name)[0]
    yield "backup", run(service, "backup", backup)[0]
    yield "restore", run(restored, "restore", backup)[0]
    try:
        yield "serve", timed(restored.start)[0]
        yield "worker", _worker_start(restored, service.settings["broker_url"]) if service.celery else None
    finally:
        restored.stop()
    yield "keys create", run(restored, "keys", "create")[0]
    seconds, listed = run(restored, "keys", "list")
    yield "keys list", seconds
    yield "keys revoke", run(restored, "keys", "revoke", listed.split()[0])[0]
    name, content = trial.file["file"]
    (trial.folder / name).write_bytes(content)
    options = "--k", str(trial.K), "--encoder", "none", "--out", trial.folder / "out.csv"
    yield "cluster --out", None if service.celery else run(service, "cluster", trial.folder / name, *options)[0]


def _empty_database(trial: Trial) -> dict[str, str]:
    if not (url := trial.service.settings.get("database_url")):
        return {}
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE restored_{trial.size}")
    return {"database_url": f"{url.rpartition('/')[0]}/restored_{trial.size}"}


def _worker_start(service: Service, broker_url: str) -> float:
    def has_joined() -> bool:
        return service.get("/health")["workers"]["cpu"] > 1

    with subprocess.Popen([SHOAL, "worker"], env=environment(**service.settings, broker_url=broker_url)) as worker:
        try:
            return timed(partial(wait_for, has_joined, "the worker"))[0]
        finally:
            worker.terminate()
