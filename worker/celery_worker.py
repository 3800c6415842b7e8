"""The worker of the production deployment."""

from celery.signals import setup_logging, worker_shutting_down

from store.database import Database
from store.wakeup import CELERY_QUEUES, TASK, Broker, celery_app
from worker.lanes import working
from worker.terms import Terms

_ALONE = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}


def run_celery_worker(database: Database, broker_url: str, terms: Terms) -> None:
    """Runs until it is stopped. The solo pool will do, since jobs have their own processes."""
    app = celery_app(broker_url)
    # With a receiver, Celery leaves logging as it is.
    setup_logging.connect(lambda **_: None, weak=False)
    with working(database, terms, Broker(broker_url, database).wake) as (training, assigning):

        def look_for_work() -> None:
            assigning.wake()
            training.run_waiting_jobs()

        app.task(name=TASK)(look_for_work)
        worker_shutting_down.connect(lambda **_: training.stopping.set(), weak=False)
        queues = [CELERY_QUEUES[queue] for queue in terms.queues]
        worker = app.Worker(pool="solo", concurrency=1, queues=queues, quiet=True, **_ALONE)
        worker.start()
    # `start` returns after a fatal error too, and a supervisor restarts only what has failed.
    if worker.exitcode and not training.stopping.is_set():
        raise SystemExit(worker.exitcode)
