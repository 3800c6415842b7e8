import time

from migrations.upgrade import upgrade
from store import jobs
from store.database import Database
from tests.harness.rows import add_corpus, add_job, claim, read_job
from tests.harness.servers import wait_for
from worker.sweeper import Sweeper


def test_expired_leases_are_reclaimed_only_after_a_full_lease_of_health(database):
    job = add_job(database, add_corpus(database))
    claim(database, lease_seconds=-1)
    wakes = []
    sweeper = Sweeper(database, 10, lambda: wakes.append(True))

    def status_at(second):
        sweeper.sweep(lambda: second)
        return read_job(database, job).status

    # Nothing answers between seconds 8 and 30.
    assert [status_at(second) for second in (0, 4, 8, 30, 34, 38)] == ["running"] * 6
    assert not wakes
    assert status_at(40) == "queued"
    assert wakes


def test_a_frozen_worker_with_a_lock_holds_up_no_sweep(postgres):
    database = Database(postgres.new_database() + "?options=-c%20lock_timeout%3D5s")
    upgrade(database)
    corpus = add_corpus(database)
    both = add_job(database, corpus), add_job(database, corpus)
    frozen, _ = claim(database, lease_seconds=-1), claim(database, lease_seconds=-1)
    with database.write() as renewing:
        jobs.renew(renewing, frozen, 60, "train", 0.5)
        with database.write() as sweeping:
            jobs.reclaim_expired(sweeping)
    assert [read_job(database, job).status for job in both] == ["running", "queued"]
    database.close()


def test_no_sweep_is_under_way_once_the_sweeper_has_stopped(database):
    add_job(database, add_corpus(database))
    begun, ended = [], []

    def wake():
        begun.append(True)
        time.sleep(0.1)
        ended.append(True)

    with Sweeper(database, 4, wake).running():
        wait_for(lambda: len(begun) > 1, "a sweep in the background", pause=0.01)
    assert begun == ended
