"""The message that tells Celery workers to look for work. Losing one only delays a job until the next sweep."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from celery import Celery

TASK = "shoal.look_for_work"
_logger = logging.getLogger(__name__)


def celery_app(broker_url: str) -> Celery:
    app = Celery("shoal", broker=broker_url, set_as_current=False)
    app.conf.update(
        task_default_queue="shoal",
        task_ignore_result=True,
        # Late acknowledgement starts a long task twice; the job's lease does that work here.
        task_acks_late=False,
        task_publish_retry=False,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # Without these, a publish to a frozen Redis blocks for ever.
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2},
    )
    return app


class Broker:
    def __init__(self, url: str) -> None:
        self._app = celery_app(url)
        self._sender = ThreadPoolExecutor(1)
        self._waiting = Lock()

    def wake(self) -> None:
        """Returns at once, so that a broker that is down holds up no request."""
        if self._waiting.acquire(blocking=False):
            self._sender.submit(self._send)

    def _send(self) -> None:
        self._waiting.release()
        try:
            with self._app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                self._app.send_task(TASK, connection=connection)
        except Exception as error:  # Kombu passes on whatever its transport raises.
            _logger.warning("The broker cannot be reached (%s). Jobs wait in the database.", type(error).__name__)
