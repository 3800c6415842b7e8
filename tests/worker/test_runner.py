from contextlib import closing
from functools import partial
from unittest.mock import Mock

from tests.harness.rows import add_corpus, add_job, publish, read_job
from worker import trainer
from worker.reports import Outcome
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
        monkeypatch.setattr(trainer.sys, "executable", "echo")  # What it prints is no report.
        runner.run_waiting_jobs()
    ended = read_job(database, job)
    assert (ended.status, ended.attempt, ended.error["code"]) == ("failed", 3, "training_failed")


def test_a_process_that_is_slow_to_report_after_publishing_is_kept(database, monkeypatch):
    done = Outcome(refusal=None, error=None, reusable=True)
    slow = Mock(progress=("save", 1), start=partial(publish, database), wait=lambda seconds: seconds > 1 and done)
    monkeypatch.setattr("worker.runner.Trainer", lambda *_: slow)
    add_job(database, add_corpus(database))
    assert Runner(database, Terms(60), ("train",)).run_next_job()
    slow.kill.assert_not_called()
