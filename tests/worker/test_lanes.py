from tests.harness.corpora import subject_documents
from tests.harness.servers import wait_for
from tests.harness.service import Service, problem

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}


def test_a_long_job_does_not_hold_up_added_documents(service):
    corpus = service.train(subject_documents(30), **QUICK)["corpus_id"]
    endless = service.post(f"/corpora/{corpus}/jobs", {"k": 3, "encoder": "none", "params": {"steps": 1_000_000}})
    service.job_when(endless, lambda job: job["progress"]["stage"] == "train")
    service.add(corpus, [{"id": "new", "text": "comet orbit"}])
    assert service.get("/clusters/new")["cluster"] == service.get("/clusters/d0")["cluster"]
    assert service.get(f"/jobs/{endless['id']}")["status"] == "running"


def test_a_job_waits_for_a_worker_of_its_queue_and_health_says_so(postgres, start_redis, tmp_path):
    with (
        start_redis() as broker,
        Service(tmp_path, database_url=postgres.new_database(), broker_url=broker, queues="cpu") as service,
    ):
        neural = service.submit(subject_documents(30), k=3, encoder="none", params={"steps": 5})
        assert (neural["queue"], service.train(subject_documents(30), **QUICK)["queue"]) == ("gpu", "cpu")
        assert service.get(f"/jobs/{neural['id']}")["attempt"] == 0
        assert service.get("/health") == {"status": "no_workers", "workers": {"cpu": 1, "gpu": 0}}
        assert "gpu" in problem(service.http.get("/health?require=workers"), 503, "no_workers")

        service.celery.terminate()
        service.celery.wait(60)
        assert service.get("/health")["workers"] == {"cpu": 0, "gpu": 0}
        service.settings["queues"] = "gpu"
        service.start()
        wait_for(lambda: service.get("/health")["workers"] == {"cpu": 0, "gpu": 1}, "the worker")
        service.succeeded(neural)


def test_a_stopped_job_goes_on_from_its_checkpoint(tmp_path):
    with Service(tmp_path, checkpoint_seconds=0.2) as service:
        options = {"k": 3, "encoder": "none", "params": {"steps": 1500}}
        job = service.submit(subject_documents(30), **options)
        service.job_when(job, lambda job: job["progress"]["fraction"] > 0.78)
        service.stop()
        service.start()
        resumed = service.job_when(job, lambda job: job["progress"]["stage"] == "train" or job["finished_at"])
        assert resumed["progress"]["fraction"] > 0.7
        done = service.succeeded(job)
        assert (done["attempt"], done["failures"]) == (2, 0)
        assert len(service.get(f"/models/{done['model_id']}")["history"]) == 1500
