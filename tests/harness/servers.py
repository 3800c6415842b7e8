"""Real Postgres and Redis servers on free loopback ports."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=180, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(pause)
    return result


def postgres_programs():
    """Debian keeps them off the PATH."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self, folder):
        port = free_port()
        self._server = f"postgresql://shoal@127.0.0.1:{port}"
        self._numbers = itertools.count()
        # Postgres refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        self._quietly = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = ["--username=shoal", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([postgres_programs() / "initdb", *options, folder], check=True, **self._quietly)
        # A zone other than UTC shows up any time that is stored without care.
        self._settings = ["-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-c", "timezone=Asia/Tokyo"]

    def spawn(self):
        return subprocess.Popen([postgres_programs() / "postgres", *self._settings], **self._quietly)

    def is_up(self):
        try:
            psycopg.connect(f"{self._server}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def execute(self, statement):
        with psycopg.connect(f"{self._server}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"shoal_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"


@contextmanager
def stopped_postgres():
    with tempfile.TemporaryDirectory(prefix="shoal-postgres-") as folder:
        yield Postgres(folder)


@contextmanager
def running_postgres():
    with stopped_postgres() as postgres, postgres.spawn() as process:
        try:
            wait_for(postgres.is_up, "Postgres")
            yield postgres
        finally:
            process.send_signal(signal.SIGQUIT)


def spawn_redis(port):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


@contextmanager
def running_redis(port=None):
    port = port or free_port()
    with spawn_redis(port) as process:
        try:
            wait_for(lambda: _is_listening(port), "Redis")
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
