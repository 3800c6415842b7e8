from redis import Redis

from store import workers
from store.records import Presence
from store.wakeup import CELERY_QUEUES, Broker
from tests.harness.rows import add_corpus, add_job


def test_one_message_waits_for_each_busy_worker_however_often_they_are_woken(database, start_redis):
    corpus = add_corpus(database)
    for _ in range(5):
        add_job(database, corpus)
    with database.write() as connection:
        for name in "ab":
            workers.announce(connection, Presence(name, "host", ["cpu"]), 600)
    with start_redis() as url, Redis.from_url(url) as redis:
        broker = Broker(url, database)
        for _ in range(4):
            broker.wake()
            broker._sender.submit(lambda: None).result()
        assert redis.llen(CELERY_QUEUES["cpu"]) == 2
