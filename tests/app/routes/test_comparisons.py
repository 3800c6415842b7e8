from statistics import mean, stdev

import pytest

from tests.harness.corpora import subject_documents
from tests.harness.servers import wait_for
from tests.harness.service import checked, problem

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}


def ended(service, comparison):
    def current():
        now = service.get(f"/comparisons/{comparison['id']}")
        return now["status"] not in ("queued", "running") and now

    return wait_for(current, "the comparison", service.patience)


def test_a_comparison_gives_means_and_spreads_and_leaves_the_current_model(service):
    job = service.train(subject_documents(60), **QUICK)
    algorithms = [{"algorithm": "mixture", "encoder": "none"}, "lda"]
    asked = {"algorithms": algorithms, "k": [3, 5], "seeds": [1, 2, 3, 3]}
    response = service.http.post(f"/corpora/{job['corpus_id']}/comparisons", json=asked)
    comparison = ended(service, checked(response))
    assert (response.status_code, response.headers["location"]) == (202, f"/comparisons/{comparison['id']}")
    assert (comparison["status"], comparison["jobs"]) == ("succeeded", {"succeeded": 12})
    settings = [(item["algorithm"], item["k"], len(item["runs"])) for item in comparison["items"]]
    assert settings == [("mixture", 3, 3), ("mixture", 5, 3), ("lda", 3, 3), ("lda", 5, 3)]
    for item in comparison["items"]:
        scores = [service.get(f"/models/{run['model_id']}")["metrics"]["nmi"] for run in item["runs"]]
        spread = {"mean": mean(scores), "std": stdev(scores), "min": min(scores), "max": max(scores), "runs": 3}
        assert item["metrics"]["nmi"] == pytest.approx(spread)
    assert service.get("/clusters")["model_id"] == job["model_id"]
    assert service.get("/comparisons")["items"] == [comparison]

    finer = comparison["items"][1]["runs"][0]["model_id"]
    assert 0 < service.get("/diff", model=finer, **{"from": job["model_id"]})["information_distance"] < 0.5
    checked(service.http.patch(f"/corpora/{job['corpus_id']}", json={"model_id": finer}))
    assert service.http.delete(f"/comparisons/{comparison['id']}").status_code == 204
    assert {model["id"] for model in service.get("/models")["items"]} == {job["model_id"], finer}


def test_other_jobs_go_first_and_the_rest_can_be_cancelled(service):
    corpus = service.train(subject_documents(30), **QUICK)["corpus_id"]
    slow = {"algorithm": "nvtc", "encoder": "none", "params": {"steps": 200}}
    comparison = service.post(f"/corpora/{corpus}/comparisons", {"algorithms": [slow], "seeds": list(range(100))})
    service.add(corpus, ["comet orbit"])
    service.retrain(corpus, **QUICK)
    cancelled = service.post(f"/comparisons/{comparison['id']}/cancel")
    assert cancelled["status"] == "cancelled"
    assert cancelled["jobs"]["cancelled"] > 50


def test_a_bad_comparison_starts_nothing(service):
    corpus = service.post("/corpora", {"documents": subject_documents(9), "train": False})["corpus"]["id"]
    for body, code, named in [
        ({"algorithms": ["lda", "magic"]}, "invalid_request", "nvtc"),
        ({"algorithms": [{"algorithm": "lda", "params": {"nope": 1}}]}, "invalid_request", "params.nope"),
        ({"algorithms": ["lda"], "k": [3, 10]}, "k_too_large", "9"),
        ({"algorithms": ["lda"], "k": [2, 3], "seeds": list(range(251))}, "invalid_request", "502"),
    ]:
        assert named in problem(service.http.post(f"/corpora/{corpus}/comparisons", json=body), 422, code)
    assert service.get("/jobs")["items"] == service.get("/comparisons")["items"] == []
    problem(service.http.get("/comparisons/x"), 404, "comparison_not_found")
