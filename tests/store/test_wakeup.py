from redis import Redis

from store import workers
from store.records import Presence
from store.wakeup import CELERY_QUEUES, Broker, celery_app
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


def test_the_broker_of_another_celery_application_is_not_taken(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://127.0.0.1:1/7")
    app = celery_app("redis://127.0.0.1:2/0")
    assert (app.connection_for_read().port, app.connection_for_write().port) == (2, 2)
