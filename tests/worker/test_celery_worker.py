import subprocess

from redis import Redis

from store.wakeup import CELERY_QUEUES
from tests.harness.service import SHOAL, environment


def test_a_worker_that_celery_gives_up_exits_as_failed(start_redis, tmp_path):
    with start_redis() as broker, Redis.from_url(broker) as redis:
        redis.set(CELERY_QUEUES["cpu"], "not a queue")
        ended = subprocess.run([SHOAL, "worker"], env=environment(data_dir=tmp_path, broker_url=broker), timeout=180)
    assert ended.returncode == 1
