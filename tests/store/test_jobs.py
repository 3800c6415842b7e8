from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from store import corpora, fits, jobs, leftovers, models, tables
from store.tables import DEFAULT_WORKSPACE
from tests.harness.rows import add_corpus, add_job, claim, new_fit, publish, read_job

EXPIRED = -1


def count(database, table):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def reclaim(database):
    with database.write() as connection:
        jobs.reclaim_expired(connection)


def current_model(database, corpus):
    with database.read() as connection:
        return corpora.find_by_key(connection, DEFAULT_WORKSPACE, corpus).model_id


def test_competing_workers_claim_each_job_once(database):
    corpus = add_corpus(database)
    for _ in range(20):
        add_job(database, corpus)
    with ThreadPoolExecutor(6) as pool:
        claims = [held for held in pool.map(lambda _: claim(database), range(40)) if held]
    assert len(claims) == len({held.job_key for held in claims}) == 20


def test_a_live_lease_is_left_alone(database):
    job = add_job(database, add_corpus(database))
    held = claim(database, EXPIRED)
    with database.write() as connection:
        assert jobs.renew(connection, held, 60, "search", 0.5)
    reclaim(database)
    assert read_job(database, job).status == "running"


def test_an_attempt_that_lost_its_lease_can_write_nothing(database):
    job = add_job(database, add_corpus(database))
    stale = claim(database, EXPIRED)
    stale_fit = fits.write(database, stale, new_fit())
    reclaim(database)
    fresh = claim(database)
    with pytest.raises(jobs.ClaimLostError):
        publish(database, stale, stale_fit)
    with pytest.raises(jobs.ClaimLostError):
        fits.write(database, stale, new_fit())
    with database.write() as connection:
        assert not jobs.renew(connection, stale, 60, "search", 0.5)
        jobs.fail(connection, stale, {"code": "training_failed", "detail": ""})

    fresh_fit = fits.write(database, fresh, new_fit())
    leftovers.remove_unused_fits(database)
    publish(database, fresh, fresh_fit)
    with pytest.raises(jobs.ClaimLostError):
        publish(database, fresh, fresh_fit)
    assert read_job(database, job).status == "succeeded"
    assert [count(database, table) for table in (tables.models, tables.fits, tables.assignments)] == [1, 1, 2]


def test_failures_are_capped_and_a_release_is_none(database):
    job = add_job(database, add_corpus(database))
    for _ in range(5):
        held = claim(database)
        with database.write() as connection:
            jobs.release(connection, held)
    for _ in range(jobs.MOST_FAILURES):
        assert claim(database, EXPIRED)
        reclaim(database)
    assert claim(database) is None
    assert read_job(database, job).error["code"] == "worker_lost"


def test_cancel_racing_with_publish_has_one_winner(database):
    corpus = add_corpus(database)

    def cancel(key):
        with database.write() as connection:
            jobs.cancel_one(connection, key)

    succeeded = 0
    for _ in range(15):
        job, held = add_job(database, corpus), claim(database)
        fit_key = fits.write(database, held, new_fit())
        with ThreadPoolExecutor(2) as pool:
            publishing, cancelling = pool.submit(publish, database, held, fit_key), pool.submit(cancel, held.job_key)
        cancelling.result()
        status = read_job(database, job).status
        assert status == ("cancelled" if isinstance(publishing.exception(), jobs.ClaimLostError) else "succeeded")
        succeeded += status == "succeeded"
    assert count(database, tables.models) == succeeded


def test_an_older_job_does_not_take_over_from_a_newer_one(database):
    corpus = add_corpus(database)
    _, newer = add_job(database, corpus), add_job(database, corpus)
    for held in reversed([claim(database), claim(database)]):
        publish(database, held)
    assert current_model(database, corpus) == read_job(database, newer).model_id


def test_a_job_does_not_take_over_from_a_later_choice(database):
    corpus = add_corpus(database)
    first = add_job(database, corpus)
    publish(database, claim(database))
    add_job(database, corpus)
    chosen = read_job(database, first).model_id
    with database.write() as connection:
        corpora.take_turn(connection, corpus)
        models.make_current(connection, corpus, models.brief(connection, DEFAULT_WORKSPACE, chosen).key)
    publish(database, claim(database))
    assert current_model(database, corpus) == chosen


@pytest.mark.parametrize(
    ("algorithm", "activate", "takes_over"),
    [("nvtc", None, True), ("mixture", None, False), ("mixture", True, True), ("nvtc", False, False)],
)
def test_which_retraining_becomes_current(database, algorithm, activate, takes_over):
    corpus = add_corpus(database)
    add_job(database, corpus)
    publish(database, claim(database))
    second = add_job(database, corpus, algorithm, activate)
    publish(database, claim(database), algorithm=algorithm)
    assert (current_model(database, corpus) == read_job(database, second).model_id) == takes_over


def test_deleting_a_corpus_leaves_no_row_and_ends_its_running_job(database):
    corpus = add_corpus(database)
    add_job(database, corpus)
    publish(database, claim(database))
    add_job(database, corpus)
    held = claim(database)
    fit_key = fits.write(database, held, new_fit())
    corpora.remove(database, corpus)
    with pytest.raises(jobs.ClaimLostError):
        publish(database, held, fit_key)
    assert [table.name for table in tables.schema.tables.values() if count(database, table)] == ["workspaces"]
