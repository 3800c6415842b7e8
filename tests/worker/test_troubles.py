"""Jobs that cannot go on, in real processes. Both deployments treat these alike, so the embedded one will do."""

import resource
from contextlib import contextmanager, suppress

import pytest

from tests.harness.corpora import subject_documents
from tests.harness.faults.deployment import deployed
from tests.harness.faults.traps import is_gone
from tests.harness.service import problem

DOCUMENTS = subject_documents(90)
NEURAL = {"k": 3, "encoder": "none", "language": "en", "params": {"steps": 2}}
QUICK = {"k": 3, "encoder": "none", "language": "en", "algorithm": "mixture"}
# The imports come first, as in a process that has warmed up.
CAP_MEMORY = """
import psutil, resource, torch
torch.optim.Adam([torch.zeros(1)])
resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 250 * 2**20] * 2)
"""


@pytest.fixture(scope="module")
def shared_service(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("service"), workers=0, lease_seconds=3) as deployment:
        deployment.start()
        yield deployment


def ending(service, job):
    job = service.finished(job)
    return job["status"], job["error"] and job["error"]["code"], job["attempt"]


@contextmanager
def full_disk(service):
    """No file can be written past its first 16 KiB."""

    def limit(size):
        for role in "api", "job":
            for process in service.running(role):
                with suppress(ProcessLookupError):
                    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(2**14)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


def test_a_killed_worker_leaves_no_process_and_one_result_and_earlier_results_survive(service):
    earlier = service.train(DOCUMENTS, **QUICK)["model_id"]

    def answers():
        paths = "/clusters", "/topics", "/clusters/d7", "/embeddings/d7", "/similar/d7", "/documents"
        predicted = service.post("/predict", {"texts": ["garlic sauce", "comet"]}, model=earlier)
        return predicted, [service.get(path, model=earlier) for path in paths]

    before, trap, job = answers(), service.traps.set("publishing", 1), service.submit(DOCUMENTS, **QUICK)
    # Frozen, it cannot see its pipe close, and it holds a lock.
    (trainer := service.held(trap)).suspend()
    service.processes["api"].kill()
    service.wait(lambda: is_gone(trainer), "the orphan to end")
    trap.release()
    service.start()
    assert ending(service, job) == ("succeeded", None, 2)
    (model,) = service.get("/models", corpus=job["corpus_id"])["items"]
    assert [cluster["size"] for cluster in service.get("/clusters", model=model["id"])["items"]] == [30, 30, 30]
    assert answers() == before


def test_a_job_out_of_memory_fails_with_that_reason(service):
    wide = [" ".join(f"w{(row * 500 + column) % 50_000}x" for column in range(1000)) for row in range(100)]
    trap = service.traps.set("training")
    job = service.submit(wide, **NEURAL | {"params": {"dimensions": 512, "vocabulary": 50_000, "steps": 2}})
    service.held(trap)
    trap.release(CAP_MEMORY)
    assert ending(service, job) == ("failed", "out_of_memory", 1)


def test_a_job_out_of_gpu_memory_is_not_tried_again(service):
    trap, job = service.traps.set("training", stage="train"), service.submit(DOCUMENTS, **NEURAL)
    service.held(trap)
    trap.release("import torch; raise torch.OutOfMemoryError('CUDA out of memory.')")
    assert ending(service, job) == ("failed", "out_of_memory", 1)


def test_a_job_that_always_crashes_fails_at_its_third_attempt_and_the_next_one_runs(service):
    trap, job = service.traps.set("training"), service.submit(DOCUMENTS, **QUICK)
    behind = service.submit(DOCUMENTS, **QUICK)
    for crash in "import os; os.kill(os.getpid(), 9)", "raise KeyError", "import os; os._exit(7)":
        service.held(trap)
        sprung, trap = trap, service.traps.set("training")
        sprung.release(crash)
    trap.release()
    assert ending(service, job) == ("failed", "training_failed", 3)
    assert "code 7" in service.finished(job)["error"]["detail"]
    assert ending(service, behind) == ("succeeded", None, 1)
    assert service.get("/models", corpus=job["corpus_id"])["items"] == []


def test_cancelled_jobs_stop_and_publish_nothing(service):
    trap, running = service.traps.set("training", 1), service.submit(DOCUMENTS, **QUICK)
    trainer, queued = service.held(trap), service.submit(DOCUMENTS, **QUICK)
    service.job_when(running, lambda job: job["progress"]["fraction"] > 0)
    for job in queued, running, running:
        assert service.post(f"/jobs/{job['id']}/cancel")["status"] == "cancelled"
    service.wait(lambda: is_gone(trainer), "training to stop")
    trap.release()
    done = service.train(DOCUMENTS, **QUICK)
    assert [model["id"] for model in service.get("/models")["items"]] == [done["model_id"]]
    assert service.get(f"/jobs/{queued['id']}")["attempt"] == 0
    problem(service.http.post(f"/jobs/{done['id']}/cancel"), 409, "job_finished")


def test_a_full_disk_refuses_what_is_new_and_loses_nothing(service):
    corpus = service.train([each | {"text": each["text"] * 5} for each in DOCUMENTS], **QUICK)["corpus_id"]
    before, large = service.exported(corpus=corpus), [f"{row} {'comet ' * 200}" for row in range(1000)]
    trap, job = service.traps.set("training"), service.submit(DOCUMENTS, **QUICK)
    trainer = service.held(trap)
    with full_disk(service):
        for path in "/corpora", f"/corpora/{corpus}/documents":
            # A few documents fit the temporary folder, but not the database.
            problem(service.http.post(path, json={"documents": large[:8]}), 503, "database_unavailable")
            problem(service.http.post(path, json={"documents": large}), 507, "disk_full")
            for headers in {}, {"Idempotency-Key": "a"}:
                file = {"file": ("large.txt", "\n".join(large).encode())}
                problem(service.http.post(path, files=file, headers=headers), 507, "disk_full")
        assert service.exported(corpus=corpus) == before
        problem(service.http.get("/export", params={"corpus": corpus, "format": "parquet"}), 507, "disk_full")
        trap.release()
        service.wait(lambda: is_gone(trainer), "the attempt to fail")

    assert ending(service, job) == ("succeeded", None, 2)
    assert service.exported(corpus=corpus) == before
    service.add(corpus, large[:8])
    assert [each["document_count"] for each in service.get("/corpora")["items"]] == [90, 98]


def test_a_stalled_job_is_ended_and_tried_again_though_it_holds_the_database(tmp_path):
    log = tmp_path / "log"
    with log.open("w") as file, deployed(tmp_path, 0, file, stall_seconds=2, log_level="info") as service:
        service.start()
        trap, job = service.traps.set("publishing", 1), service.submit(DOCUMENTS, **QUICK)
        assert service.succeeded(job)["failures"] >= 1
        trap.release()
        assert len(service.get("/models")["items"]) == 1
    assert '"code": "job_stalled"' in log.read_text()
