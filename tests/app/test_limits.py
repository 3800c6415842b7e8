"""Each stated limit, on a service whose memory is capped and a client that does not wait long."""

import gzip
import io
import json
import resource
import zipfile

import psutil
import pytest
import xlsxwriter

from models.algorithms.registry import ALGORITHMS
from tests.app.uploads.writing import zipped
from tests.harness.corpora import subject_documents
from tests.harness.service import Service, problem

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Capping another process's memory needs Linux")
QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}
MIB = 2**20
LINES = b"a line of text, again and again\n" * (MIB // 32)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"max_upload_mib": 64, "max_documents": 50_000, "max_queued_jobs": 3, "encoders": "some/encoder"}
    with Service(tmp_path_factory.mktemp("limits"), **settings) as started:
        started.corpus = f"/corpora/{started.train(subject_documents(9), **QUICK)['corpus_id']}"
        cap = psutil.Process(started.api.pid).memory_info().data + 1000 * MIB
        resource.prlimit(started.api.pid, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
        started.http.timeout = 60
        yield started
        assert [corpus["document_count"] for corpus in started.get("/corpora")["items"]] == [9]


def zip_that_unpacks_too_large():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.csv", "w") as entry:
        for _ in range(520):
            entry.write(LINES)
    return file.getvalue()


def workbook_with_far_corners():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(1_048_575, 16_383, "far")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "status", "named"),
    [
        ("a.txt.gz", lambda: gzip.compress(LINES) * 520, 413, "unpacks"),
        ("a.zip", zip_that_unpacks_too_large, 413, "unpacks"),
        ("a.zip", lambda: zipped({"a.txt": LINES * 41, "b.txt": "b"}), 413, "40 MiB"),
        ("a.gz", lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(LINES)))), 415, ""),
        ("a.xlsx", workbook_with_far_corners, 413, ""),
        ("a.txt", lambda: LINES * 65, 413, "64 MiB"),
        ("a.txt", lambda: LINES * 2, 413, "50,000 documents"),
        ("a.txt", lambda: b"word " * 2_000_001 + b"\nanother", 422, "10,000,000 characters"),
        ("a.csv", lambda: (",".join(f"c{n}" for n in range(2001)) + "\n").encode() * 3, 422, "2000 columns"),
        ("a.jsonl", lambda: b'{"text": "a", "b": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", 422, ""),
    ],
    ids=["gzip", "zip", "zipped text", "wrappings", "cells", "body", "documents", "text", "columns", "nesting"],
)
def test_a_file_past_a_limit(service, name, content, status, named):
    response = service.http.post("/corpora", files={"file": (name, content())})
    assert (response.status_code, named in response.json()["detail"]) == (status, True), response.text


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/corpora", lambda: {"documents": [""] * 10_000_001}, 413, "50,000 documents"),
        ("{corpus}/documents", lambda: {"documents": ["a"] * 49_992}, 413, "50,000 documents"),
        ("/corpora", lambda: {"documents": ["a" * 10_000_001, "b"]}, 422, "10,000,000"),
        ("/corpora", lambda: {"documents": [{"text": "a", "embedding": [1] * 8193}] * 2}, 422, "8192"),
        ("/corpora", lambda: '{"documents": ' + "[" * 100_000 + "]" * 100_000 + "}", 422, "nested"),
        ("/predict", lambda: '{"texts": ' + "[" * 100_000 + "]" * 100_000 + "}", 422, "nested"),
        ("/predict", lambda: {"texts": ["a"] * 10_001}, 422, "10000"),
        ("/predict", lambda: {"texts": ["a" * 10_000_001]}, 422, "10000000"),
        ("{corpus}/jobs", lambda: {"stop_words": ["a" * 33 * MIB]}, 413, ""),
        ("{corpus}/jobs", lambda: {"stop_words": ["a"] * 10_001}, 422, "10000"),
        ("{corpus}/jobs", lambda: {"k": 1001}, 422, "1000"),
        ("{corpus}/comparisons", lambda: {"algorithms": ["lda"], "seeds": list(range(4))}, 429, "3 may"),
        ("/edits/move", lambda: {"cluster": 0, "document_ids": ["d0"] * 10_001}, 422, "10000"),
        ("/edits/split", lambda: {"cluster": 0, "k": 101}, 422, "100"),
    ],
)
def test_a_body_past_a_limit(service, path, body, status, named):
    content = given if isinstance(given := body(), str) else json.dumps(given)
    headers = {"Content-Type": "application/json"}
    response = service.http.post(path.format(corpus=service.corpus), content=content, headers=headers)
    assert (response.status_code, named in response.json()["detail"]) == (status, True), response.text


def test_a_body_of_unstated_length_is_cut_off(service):
    response = service.http.post("/corpora", content=iter([LINES] * 65), headers={"Content-Type": "application/json"})
    problem(response, 413, "too_large")


def test_every_number_among_the_params_and_in_a_query_has_a_ceiling(service):
    for algorithm in ALGORITHMS:
        for name, schema in ALGORITHMS[algorithm].params.model_json_schema()["properties"].items():
            if {"integer", "number"} & {each.get("type") for each in schema.get("anyOf", [schema])}:
                huge = service.http.post(
                    f"{service.corpus}/jobs", json={"algorithm": algorithm, "params": {name: 10**9}}
                )
                assert f"params.{name}" in problem(huge, 422, "invalid_request")
    for path, methods in service.get("/openapi.json")["paths"].items():
        for parameter in methods.get("get", {}).get("parameters", []):
            if parameter["schema"].get("type") in ("integer", "number"):
                huge = service.http.get(path.format(document_id="d0"), params={parameter["name"]: 10**9})
                assert parameter["name"] in problem(huge, 422, "invalid_request")


def test_only_the_operators_encoders_can_be_named(service, tmp_path):
    for encoder in str(tmp_path), "other/encoder", "some/encoder/..", "Xenova/all-MiniLM-L6-v2":
        for path, body in [
            ("/corpora", {"documents": ["a", "b"], "encoder": encoder}),
            (f"{service.corpus}/jobs", {"encoder": encoder}),
            (f"{service.corpus}/comparisons", {"algorithms": [{"algorithm": "nvtc", "encoder": encoder}]}),
        ]:
            assert "some/encoder" in problem(service.http.post(path, json=body), 422, "encoder_not_allowed")
    assert service.retrain(service.corpus.rpartition("/")[2], k=3, algorithm="mixture")["options"]["encoder"] == "none"


def test_a_full_queue_refuses_until_there_is_room(service):
    endless = {"k": 3, "params": {"steps": 1_000_000}}
    running = service.job_when(service.post(f"{service.corpus}/jobs", endless), lambda job: job["attempt"])
    queued = [service.post(f"{service.corpus}/jobs", endless) for _ in range(3)]
    for path, body in [
        (f"{service.corpus}/jobs", {}),
        (f"{service.corpus}/documents", {"documents": ["a"]}),
        ("/corpora", {"documents": ["a", "b"]}),
        ("/edits/split", {"cluster": 0}),
    ]:
        response = service.http.post(path, json=body)
        problem(response, 429, "too_many_jobs")
        assert int(response.headers["retry-after"]) > 0
    service.post(f"/jobs/{queued.pop()['id']}/cancel")
    for job in *queued, service.post(f"{service.corpus}/jobs", endless), running:
        service.post(f"/jobs/{job['id']}/cancel")
