from prometheus_client.parser import text_string_to_metric_families

from tests.harness.corpora import subject_documents


def test_metrics_count_requests_by_route_and_jobs_by_status(service):
    def samples():
        families = text_string_to_metric_families(service.http.get("/metrics").text)
        return {
            (each.name, *sorted(each.labels.values())): each.value for family in families for each in family.samples
        }

    missing = "shoal_requests_total", "/clusters/{document_id}", "404", "GET"
    before = samples().get(missing, 0)
    service.train(subject_documents(9), k=3, algorithm="mixture", encoder="none")
    for name in "secret-1", "secret-2":
        service.http.get(f"/clusters/{name}")
    after = samples()
    assert (after[missing] - before, after["shoal_jobs", "cpu", "succeeded", "train"]) == (2, 1)
    assert (after["shoal_workers", "gpu"], after["shoal_oldest_queued_job_seconds",]) == (1, 0)
    assert "secret" not in str(after)
    assert service.get("/health", require="workers") == {"status": "ok", "workers": {"cpu": 1, "gpu": 1}}
    assert service.run("health").returncode == 0
