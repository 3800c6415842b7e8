"""A job's real process is held at a chosen point, and something happens to it there."""

import signal
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import func, select

from store import tables
from tests.harness.corpora import subject_documents
from tests.harness.faults.deployment import deployed, send
from tests.harness.faults.traps import is_gone
from tests.harness.service import problem

DOCUMENTS = subject_documents(90)
QUICK = {"k": 3, "encoder": "none", "language": "en", "algorithm": "mixture"}


@pytest.fixture(scope="module")
def shared_service(has_servers, tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("service"), workers=int(has_servers), lease_seconds=3) as deployment:
        deployment.start()
        yield deployment


def meanwhile(trap, request):
    """Sends the request, and lets the process go on once that is answered or waits for the process's lock."""
    with ThreadPoolExecutor(1) as pool:
        wait([answer := pool.submit(request)], 0.3)
        trap.release()
    return answer.result()


def test_a_graceful_stop_counts_no_failure_and_leaves_no_process(service):
    trap, job = service.traps.set("training"), service.submit(DOCUMENTS, **QUICK)
    # As systemd does, which signals every process of a service.
    service.held(trap).terminate()
    service.stop()
    assert service.traps.living_processes() == []
    trap.release()
    service.start()
    job = service.succeeded(job)
    assert (job["attempt"], job["failures"]) == (2, 0)
    assert [model["id"] for model in service.get("/models")["items"]] == [job["model_id"]]


@pytest.mark.parametrize(("phase", "skip"), [("saving", 3), ("publishing", 0), ("publishing", 5)])
def test_cancel_racing_with_finish_has_one_winner(service, phase, skip):
    trap, job = service.traps.set(phase, skip), service.submit(DOCUMENTS, **QUICK)
    service.held(trap)
    answer = meanwhile(trap, lambda: service.http.post(f"/jobs/{job['id']}/cancel"))
    # The one worker has left that job when it has done the next.
    service.train(DOCUMENTS, **QUICK)
    job, models = service.finished(job), service.get("/models", corpus=job["corpus_id"])["items"]
    if answer.is_success:
        assert (job["status"], job["model_id"], models) == ("cancelled", None, [])
    else:
        problem(answer, 409, "job_finished")
        assert [model["id"] for model in models] == [job["model_id"]]


@pytest.mark.parametrize(
    ("path", "body", "phase"),
    [
        ("/corpora/{}/jobs", QUICK, "saving"),
        ("/corpora/{}/documents", {"documents": subject_documents(20, prefix="new")}, "assigning"),
        ("/edits/split?corpus={}", {"cluster": 0}, "training"),
    ],
    ids=["training", "assigning", "splitting"],
)
def test_a_corpus_deleted_under_its_job_leaves_no_row(service, path, body, phase):
    corpus = service.train(DOCUMENTS, **QUICK)["corpus_id"]
    trap = service.traps.set(phase, 1)
    service.http.post(path.format(corpus), json=body).raise_for_status()
    service.held(trap)
    assert meanwhile(trap, lambda: service.http.delete(f"/corpora/{corpus}")).status_code == 204

    after = service.train(DOCUMENTS, **QUICK)["corpus_id"]
    service.add(after, ["comet orbit"])
    service.clear()
    with service.database.read() as connection:
        filled = {each for each in tables.schema.sorted_tables if connection.scalar(select(func.count(each.c[0])))}
    assert filled <= {tables.workspaces, tables.workers}


def test_a_split_whose_model_is_deleted_is_refused_at_once(service):
    model = service.train(DOCUMENTS, **QUICK)["model_id"]
    trap, job = service.traps.set("training"), service.post("/edits/split", {"cluster": 0})
    service.held(trap)
    service.http.delete(f"/models/{model}").raise_for_status()
    trap.release()
    job = service.finished(job)
    assert (job["error"]["code"], job["attempt"]) == ("model_not_current", 1)


def test_an_outage_between_jobs_costs_no_attempt(service, has_servers):
    """Of Postgres and Redis, or of the embedded worker's idle process."""
    if has_servers:
        service.processes["postgres"].send_signal(signal.SIGINT)
        service.processes["postgres"].wait()
        problem(service.http.get("/health"), 503, "database_unavailable")
        service.start()
    send(killed := service.running("redis" if has_servers else "job"), signal.SIGKILL)
    service.kept_down.add("redis")
    service.wait(lambda: all(map(is_gone, killed)), "the end of what was killed")
    job = service.submit(DOCUMENTS, **QUICK)
    service.start()
    assert service.succeeded(job)["attempt"] == 1
