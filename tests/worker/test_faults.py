"""The job promise, with real processes that are really killed."""

import resource

import psutil
import pytest

from tests.harness.corpora import subject_documents
from tests.harness.servers import free_port, wait_for
from tests.harness.service import Service, problem

DOCUMENTS = subject_documents(90)
QUICK = {"k": 3, "encoder": "none"}
SLOW = QUICK | {"params": {"steps": 800}}
ENDLESS = QUICK | {"params": {"steps": 1_000_000}}


@pytest.fixture(scope="module")
def shared_service(deploy):
    with deploy(lease_seconds=2) as started:
        yield started


def training(service, job, attempt=1):
    return service.job_when(job, lambda job: (job["progress"]["stage"], job["attempt"]) == ("train", attempt))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_published_once(service, job):
    job = service.finished(job)
    assert (job["status"], job["attempt"]) == ("succeeded", 2)
    assert [model["id"] for model in service.get("/models", corpus=job["corpus_id"])["items"]] == [job["model_id"]]
    assert [cluster["size"] for cluster in service.get("/clusters", model=job["model_id"])["items"]] == [30, 30, 30]


def test_killing_the_worker_ends_with_one_result_and_earlier_results_survive(service):
    earlier = service.train(DOCUMENTS, **QUICK)["model_id"]

    def answers():
        paths = "/clusters", "/topics", "/clusters/d7", "/embeddings/d7", "/similar/d7", "/documents"
        predicted = service.post("/predict", {"texts": ["garlic sauce", "comet"]}, model=earlier)
        return predicted, [service.get(path, model=earlier) for path in paths]

    before = answers()
    job = training(service, service.submit(DOCUMENTS, **SLOW))
    trainer = service.trainer()
    for process in {service.worker, service.api}:
        process.kill()
        process.wait()
    wait_for(lambda: is_gone(trainer), "the orphan to end itself", 30)
    service.start()
    assert_published_once(service, job)
    assert answers() == before


def test_killing_the_training_process_ends_with_one_result(service):
    job = training(service, service.submit(DOCUMENTS, **SLOW))
    service.trainer().kill()
    assert_published_once(service, job)


def test_a_stopped_worker_gives_its_job_back_and_leaves_no_process(service):
    job = training(service, service.submit(DOCUMENTS, **SLOW))
    trainer = service.trainer()
    service.stop()
    assert is_gone(trainer)
    service.start()
    assert_published_once(service, job)


def test_cancelled_jobs_stop_and_publish_nothing(service):
    running = training(service, service.submit(DOCUMENTS, **ENDLESS))
    service.job_when(running, lambda job: job["progress"]["fraction"] > running["progress"]["fraction"])
    queued, trainer = service.submit(DOCUMENTS, **ENDLESS), service.trainer()
    for job in queued, running, running:
        assert service.post(f"/jobs/{job['id']}/cancel")["status"] == "cancelled"
    wait_for(lambda: is_gone(trainer), "training to stop", 30)
    done = service.train(DOCUMENTS, **QUICK)
    assert [model["id"] for model in service.get("/models")["items"]] == [done["model_id"]]
    assert service.get(f"/jobs/{queued['id']}")["attempt"] == 0
    problem(service.http.post(f"/jobs/{done['id']}/cancel"), 409, "job_finished")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Capping another process's memory needs Linux")
def test_a_job_out_of_memory_fails_with_that_reason_and_the_service_goes_on(service):
    service.train(DOCUMENTS, **QUICK)
    trainer = service.trainer()
    cap = trainer.memory_info().vms + 250 * 2**20
    wide = [" ".join(f"w{(row * 500 + column) % 50_000}x" for column in range(1000)) for row in range(100)]
    resource.prlimit(trainer.pid, resource.RLIMIT_AS, (cap, cap))
    job = service.finished(service.submit(wide, **QUICK, params={"dimensions": 512, "vocabulary": 50_000, "steps": 2}))
    assert (job["status"], job["error"] and job["error"]["code"]) == ("failed", "out_of_memory")
    assert service.train(DOCUMENTS, **QUICK)["attempt"] == 1


def test_a_job_accepted_while_redis_is_down_runs_once_it_is_back(postgres, start_redis, tmp_path):
    port = free_port()
    settings = {"database_url": postgres.new_database(), "broker_url": f"redis://127.0.0.1:{port}/0"}
    with Service(tmp_path, lease_seconds=2, **settings) as service:
        job = service.submit(DOCUMENTS, **QUICK)
        with start_redis(port):
            assert service.finished(job)["status"] == "succeeded"

            name = settings["database_url"].rpartition("/")[2]
            postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            postgres.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
            problem(service.http.get("/health"), 503, "database_unavailable")
            postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
            assert service.train(DOCUMENTS, **QUICK)["attempt"] == 1
            service.stop()
