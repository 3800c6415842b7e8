from contextlib import closing

from tests.harness.rows import add_corpus, add_job, read_job
from worker import trainer
from worker.runner import Runner
from worker.terms import Terms


def test_a_process_that_cannot_start_costs_no_attempt_and_one_that_always_dies_fails_the_job(database, monkeypatch):
    job = add_job(database, add_corpus(database))
    monkeypatch.setattr(trainer.sys, "executable", "false")
    with closing(Runner(database, Terms(60), ("train",))) as runner:
        runner.close()
        monkeypatch.setattr(trainer.sys, "executable", "/nowhere/python")
        runner.run_waiting_jobs()
        assert (read_job(database, job).status, read_job(database, job).attempt) == ("queued", 0)
        monkeypatch.setattr(trainer.sys, "executable", "false")
        runner.run_waiting_jobs()
    ended = read_job(database, job)
    assert (ended.status, ended.attempt, ended.error["code"]) == ("failed", 3, "training_failed")
