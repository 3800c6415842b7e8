"""The message that tells Celery workers to look for work. Losing one only delays a job until the next sweep."""

import logging
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from celery import Celery

from store import jobs, workers
from store.database import Database

TASK = "shoal.look_for_work"
CELERY_QUEUES = {"cpu": "shoal", "gpu": "shoal-gpu"}
_logger = logging.getLogger(__name__)


def celery_app(broker_url: str) -> Celery:
    app = Celery("shoal", broker=broker_url, set_as_current=False)
    app.conf.update(
        # Another application's CELERY_BROKER_URL would override `broker`, but not these.
        broker_read_url=broker_url,
        broker_write_url=broker_url,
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
    def __init__(self, url: str, database: Database) -> None:
        self._app, self._database = celery_app(url), database
        self._sender = ThreadPoolExecutor(1)
        self._waiting = Lock()

    def wake(self) -> None:
        """Returns at once, so that a broker that is down holds up no request."""
        if self._waiting.acquire(blocking=False):
            self._sender.submit(self._send)

    def _send(self) -> None:
        self._waiting.release()
        try:
            with self._database.read() as reading:
                alive = Counter(queue for worker in workers.alive(reading) for queue in worker.queues)
                waiting = jobs.queued_by_queue(reading)
            with self._app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                for queue, count in waiting.items():
                    name = CELERY_QUEUES[queue]
                    unread = connection.default_channel.queue_declare(name, durable=True, auto_delete=False)
                    # At most one waits for each worker, or they would pile up while all are busy.
                    for _ in range(min(count, alive[queue]) - unread.message_count):
                        self._app.send_task(TASK, connection=connection, queue=name)
        except Exception as error:  # Kombu passes on whatever its transport raises.
            _logger.warning("No wake-up could be sent (%s). Jobs wait in the database.", type(error).__name__)
