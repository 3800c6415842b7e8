"""The worker of the production deployment."""

from contextlib import closing

from celery.signals import worker_shutting_down

from store.database import Database
from store.wakeup import TASK, Broker, celery_app
from worker.runner import Runner
from worker.sweeper import Sweeper


def run_celery_worker(database: Database, broker_url: str, lease_seconds: float) -> None:
    """Runs one job at a time until it is stopped. The solo pool will do, since training has its own process."""
    app = celery_app(broker_url)
    sweeper = Sweeper(database, lease_seconds, Broker(broker_url).wake)
    with closing(Runner(database, lease_seconds)) as runner, sweeper.running():
        app.task(name=TASK, typing=False)(runner.run_waiting_jobs)
        worker_shutting_down.connect(lambda **_: runner.stopping.set(), weak=False)
        app.Worker(pool="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True).start()
