"""A service for one command: on loopback, with its data in a folder that is gone afterwards."""

import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from cli.database import open_database
from cli.settings import Settings
from worker.lanes import LocalWorker
from worker.logs import log_as_json


@contextmanager
def private_service(key: str | None, encoder: str | None = None) -> Iterator[str]:
    """Yields its address. `encoder` is allowed beside the usual ones, since the user is the operator."""
    with ExitStack() as stack:
        for ending in signal.SIGTERM, signal.SIGHUP:
            if signal.getsignal(ending) == signal.SIG_DFL:  # Under nohup, it is not.
                stack.callback(signal.signal, ending, signal.signal(ending, _exit))
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="shoal-"))
        stack.enter_context(_temporary_files_of_children_in(folder))
        # Nothing comes from the environment, so it never writes to a real database.
        settings = Settings.model_construct(data_dir=Path(folder), log_level="error")
        log_as_json(settings.log_level)
        database = open_database(settings)
        stack.callback(database.engine.dispose)
        worker = LocalWorker(database, settings.terms)
        stack.enter_context(worker.running())

        # The worker takes longest to get ready, so it has been started before the API is even imported.
        import uvicorn

        from app.access import Access
        from app.limits import Limits
        from app.main import create_app
        from cli.service import address_of

        limits = replace(Limits(), encoders=(*Limits().encoders, encoder)) if encoder else Limits()
        app = create_app(database, worker.wake, Access(key), limits)
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", access_log=False, log_config=None))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@contextmanager
def _temporary_files_of_children_in(folder: str) -> Iterator[None]:
    """torch and onnxruntime leave some behind."""
    usual, os.environ["TMPDIR"] = tempfile.gettempdir(), folder
    try:
        yield
    finally:
        os.environ["TMPDIR"] = usual


def _exit(number: int, _: object) -> None:
    raise SystemExit(128 + number)
