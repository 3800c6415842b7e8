"""Every route, with no key, a read-only key and another workspace's key. Also what the log may hold."""

import json
import re
import socket

import pytest

from tests.harness.corpora import subject_documents
from tests.harness.service import Service, checked, problem

SECRET_TEXT = "zanzibarish"
QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}
DOCUMENTS = [each | {"text": f"{each['text']} {SECRET_TEXT}", "time": "2026-01-05"} for each in subject_documents(9)]
BODIES = {
    "create_corpus": {"documents": DOCUMENTS, "train": False},
    "update_corpus": {"name": "mine"},
    "add_documents": {"documents": ["comet"]},
    "create_job": QUICK,
    "create_comparison": {"algorithms": ["lda"], "k": [2]},
    "predict": {"texts": ["comet"]},
    "similar_to_text": {"text": "comet"},
    "rename_cluster": {"cluster": 0, "name": "mine"},
    "merge_clusters": {"clusters": [0, 1]},
    "split_cluster": {"cluster": 0},
    "move_documents": {"cluster": 0, "document_ids": ["d1"]},
}


def bearer(key):
    return {"Authorization": f"Bearer {key}".encode()}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "lines"


@pytest.fixture(scope="module")
def service(deploy, log):
    with (
        log.open("w") as lines,
        deploy(api_key="sésame", allowed_hosts="shoal.example", log_level="debug", log=lines) as up,
    ):
        up.keys = {
            name: up.run("keys", "create", name, *options).stdout.strip()
            for name, options in [("reader", ["--read-only"]), ("stranger", ["--workspace", "other"])]
        }
        up.http.headers.update(bearer("sésame"))
        job = up.train(DOCUMENTS, **QUICK)
        comparison = up.post(
            f"/corpora/{job['corpus_id']}/comparisons", {"algorithms": ["mixture"], "seeds": [0], "k": [1]}
        )
        up.post(f"/comparisons/{comparison['id']}/cancel")
        model = up.post("/edits/rename", {"cluster": 0, "name": "first"})["id"]
        up.ids = {"corpus_id": job["corpus_id"], "job_id": job["id"], "model_id": model, "document_id": "d1"}
        up.ids["comparison_id"] = comparison["id"]
        yield up


def every_request(service):
    """Each route aimed at the default workspace's things, in each way that it can be."""
    for path, methods in service.get("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            names = {parameter["name"] for parameter in operation.get("parameters", [])}
            aims = [{name: service.ids[f"{name}_id"]} for name in ("model", "corpus") if name in names]
            for params in [{}, *aims] if path != "/health" else []:
                request = {"method": method.upper(), "url": path.format(**service.ids)}
                params |= {"id": "d1"} if operation["operationId"] == "delete_documents" else {}
                yield (
                    operation["operationId"],
                    request | {"params": params, "json": BODIES.get(operation["operationId"])},
                )


def state(service):
    return [service.get(path) for path in ("/corpora", "/jobs", "/models", "/comparisons", "/documents")]


def test_without_a_key_nothing_is_served(service):
    requests = list(every_request(service))
    assert len({name for name, _ in requests}) > 40
    for _, request in requests:
        for header in "", "Bearer wrong", "Bearer", f"Basic {service.keys['reader']}":
            problem(service.http.request(**request, headers={"Authorization": header}), 401, "unauthorized")
    assert service.http.get("/corpora", headers={"Host": "shoal.example"}).is_success
    problem(service.http.get("/corpora", headers={"Host": "other.example"}), 400, "foreign_host")


def test_a_read_only_key_reads_everything_and_changes_nothing(service):
    before = state(service)
    for name, request in every_request(service):
        response = service.http.request(**request, headers=bearer(service.keys["reader"]))
        if request["method"] == "GET" or name in ("predict", "similar_to_text"):
            assert response.is_success or response.json()["code"] == "not_supported", response.text
        else:
            problem(response, 403, "read_only_key")
    assert state(service) == before


def test_another_workspace_sees_and_changes_nothing(service):
    before, stranger = state(service), bearer(service.keys["stranger"])
    for name, request in every_request(service):
        response = service.http.request(**request, headers=stranger)
        if response.is_success:
            assert name in ("create_corpus", "list_algorithms") or (name.startswith("list_") and not request["params"])
            assert not re.search("|".join([*service.ids.values()][:3]), response.text), name
        else:
            assert response.status_code == (403 if name == "get_metrics" else 404), (name, response.text)
    # Nor by way of a corpus of its own.
    created = service.http.post(
        "/corpora", json={"documents": DOCUMENTS, **QUICK}, headers=stranger | {"Idempotency-Key": "k"}
    )
    own = checked(created)["corpus"]["id"]
    stolen = service.http.patch(f"/corpora/{own}", json={"model_id": service.ids["model_id"]}, headers=stranger)
    problem(stolen, 404, "model_not_found")
    assert state(service) == before
    mine = service.http.post("/corpora", json={"documents": DOCUMENTS, **QUICK}, headers={"Idempotency-Key": "k"})
    assert checked(mine)["corpus"]["id"] != own
    service.succeeded(mine.json()["job"])
    service.http.delete(f"/corpora/{mine.json()['corpus']['id']}").raise_for_status()
    diff = service.http.get("/diff", params={"corpus": own, "from": service.ids["model_id"]}, headers=stranger)
    assert diff.status_code == 404


@pytest.mark.parametrize(("key", "status"), [(None, b"401"), ("reader", b"403")])
def test_a_key_is_checked_before_the_body_is_read(service, key, status):
    head = f"POST /corpora HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {service.keys.get(key)}\r\n"
    with socket.create_connection(("127.0.0.1", service.settings["port"]), timeout=30) as connection:
        connection.sendall(
            f"{head}Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 9999\r\n\r\n".encode()
        )
        assert connection.recv(4096).split()[1] == status


def test_the_log_ties_a_request_to_its_job_and_holds_no_text_or_key(service, log):
    body = {"documents": [{"id": SECRET_TEXT, "text": SECRET_TEXT}]}
    response = service.http.post(
        f"/corpora/{service.ids['corpus_id']}/documents", json=body, headers={"X-Request-Id": "r-1"}
    )
    job = service.succeeded(response.json()["job"])
    for path in f"/clusters/{SECRET_TEXT}", f"/documents?q={SECRET_TEXT}", f"/{SECRET_TEXT}", "/health":
        service.http.get(path)
    written = log.read_text()
    lines = [json.loads(line) for line in written.splitlines() if not line.startswith("Shoal is at")]
    about_job = [line for line in lines if line.get("job_id") == job["id"]]
    assert response.headers["x-request-id"] == "r-1"
    assert {line.get("request_id") or line["attempt"] for line in about_job} == {"r-1", 1}
    assert not [
        secret for secret in (SECRET_TEXT, "sésame", "s\\u00e9same", *service.keys.values()) if secret in written
    ]


def test_a_service_that_has_had_a_key_never_falls_open(tmp_path):
    with Service(tmp_path) as service:
        assert service.get("/corpora")["items"] == []
        key = service.run("keys", "create", "nightly import").stdout.strip()
        problem(service.http.get("/corpora"), 401, "unauthorized")
        assert service.http.get("/corpora", headers=bearer(key)).is_success
        assert not any(key.encode() in file.read_bytes() for file in service.settings["data_dir"].iterdir())
        key_id, *rest = service.run("keys", "list").stdout.strip().split("\t")
        assert (rest[:2], rest[-1]) == (["default", "read-write"], "nightly import")
        assert [service.run("keys", "revoke", key_id).returncode for _ in range(2)] == [0, 1]
        for headers in bearer(key), {}:
            problem(service.http.get("/corpora", headers=headers), 401, "unauthorized")
