from tests.harness.rows import add_corpus, add_job, claim, read_job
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
