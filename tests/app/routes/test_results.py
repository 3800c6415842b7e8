import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest

from models.algorithms.registry import ALGORITHMS
from tests.harness.corpora import subject_documents, subject_texts
from tests.harness.recipes import variants_of
from tests.harness.service import problem

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}


def test_ids_come_back_exactly_and_empty_rows_keep_their_place(service):
    ids = ["a/b/c", "with space", "100%", "%41", "007", "7", "東京", "a?b#c", "/", "a/", " padded "]
    documents = [{"id": name, "text": text} for name, text in zip(ids, subject_texts(len(ids))[0], strict=True)]
    documents[3:3] = [{"id": "..", "text": None}, {"id": "line\nbreak", "text": "  "}, {"id": "blank", "text": ""}]
    service.train(documents, k=3, encoder="none")
    for name in ids:
        for route in "clusters", "embeddings":
            assert service.get(f"/{route}/{quote(name, safe='')}")["document_id"] == name
        assert set(ids) - {item["document_id"] for item in service.get(f"/similar/{quote(name)}", top=99)["items"]} == {
            name
        }
    for name in "..", "line\nbreak":
        [item] = service.get("/documents", id=name)["items"]
        assert (item["document_id"], item["cluster"], item["reason"], item["fits"]) == (name, None, "empty_text", False)
    assert service.get("/embeddings/blank")["embedding"] is None
    assert service.get("/similar/blank")["items"] == []
    exported = [json.loads(line) for line in service.http.get("/export").text.splitlines()]
    assert [(line["id"], line["text"]) for line in exported] == [(each["id"], each["text"]) for each in documents]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_serves_what_it_says_it_can(service, algorithm):
    documents = subject_documents(30)
    job = service.train([*documents, ""], k=3, algorithm=algorithm, params=variants_of(algorithm)[0], encoder="none")
    [capabilities] = [each["capabilities"] for each in service.get("/algorithms")["items"] if each["name"] == algorithm]
    metrics = service.get(f"/models/{job['model_id']}")["metrics"]
    assert (metrics["acc"], metrics["information_distance"]) == (1, pytest.approx(0, abs=1e-9))
    assert {"npmi", "topic_diversity"} < metrics.keys()
    assert [cluster["size"] for cluster in service.get("/clusters")["items"]] == [10] * 3
    assert len(service.get("/topics")["items"]) == len(service.get("/hierarchy")["items"]) - 2 == 3

    added = service.add(job["corpus_id"], [{"id": "new", "text": documents[4]["text"]}])
    [predicted] = service.post("/predict", {"texts": [documents[4]["text"]]})["items"]
    assert added["added"] == 1
    assert predicted["cluster"] == service.get("/clusters/d4")["cluster"] == service.get("/clusters/new")["cluster"]

    for capability, path in [
        ("embeddings", "/embeddings/new"),
        ("embeddings", "/embeddings"),
        ("similar", "/similar/new"),
        ("map", "/map"),
        ("topics_by_dimension", "/topics?by=dimension"),
    ]:
        if capability in capabilities:
            assert service.http.get(path).status_code == 200
        else:
            assert algorithm in problem(service.http.get(path), 422, "not_supported")
    if "similar" in capabilities:
        assert {item["cluster"] for item in service.get("/similar/new", top=5)["items"]} == {predicted["cluster"]}
    if "encoder" not in capabilities:
        asked = service.http.post(f"/corpora/{job['corpus_id']}/jobs", json={"algorithm": algorithm, "encoder": "a/b"})
        assert "words alone" in problem(asked, 422, "invalid_request")


def test_the_map_keeps_clusters_apart_and_follows_changes(service):
    corpus = service.train([*subject_documents(60), ""], **QUICK)["corpus_id"]
    answer = service.get("/map")
    places = np.array([[point["x"], point["y"]] for point in answer["items"]])
    labels = np.array([point["label"] for point in answer["items"]])
    assert answer["total"] == len({point["document_id"] for point in answer["items"]}) == 60
    assert (labels[np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]] == labels).all()
    assert service.get("/map", limit=7)["items"] == answer["items"][:7]
    service.add(corpus, [{"id": "new", "text": "comet orbit"}])
    assert "new" in {point["document_id"] for point in service.get("/map")["items"]}


def test_several_corpora_have_to_be_told_apart(service):
    one, two = (service.train(subject_documents(9), name=name, **QUICK) for name in ("one", "two"))
    detail = problem(service.http.get("/topics"), 400, "ambiguous_model")
    assert one["corpus_id"] in detail
    assert two["corpus_id"] in detail
    assert service.get("/topics", corpus=two["corpus_id"])["model_id"] == two["model_id"]
    mismatch = {"corpus": two["corpus_id"], "model": one["model_id"]}
    problem(service.http.get("/topics", params=mismatch), 400, "ambiguous_model")
    problem(
        service.http.patch(f"/corpora/{two['corpus_id']}", json={"model_id": one["model_id"]}), 422, "invalid_request"
    )


def test_every_mistake_is_a_problem(service):
    service.train(subject_documents(9), **QUICK)
    for path, status, code in [
        ("/clusters/nobody", 404, "document_not_found"),
        ("/similar/nobody", 404, "document_not_found"),
        ("/documents?cluster=99999999999999999999", 404, "cluster_not_found"),
        ("/clusters?corpus=x", 404, "corpus_not_found"),
        ("/export?model=x", 404, "model_not_found"),
        ("/jobs/x", 404, "job_not_found"),
        ("/nowhere", 404, "not_found"),
        ("/predict", 405, "method_not_allowed"),
        ("/clusters/%00", 400, "malformed_request"),
        ("/clusters/d1%0A", 400, "malformed_request"),
        ("/documents?id=%00", 400, "malformed_request"),
        ("/topics?model_id=x", 422, "invalid_request"),
        ("/topics?top=0", 422, "invalid_request"),
        ("/topics?by=dimension", 422, "not_supported"),
        ("/export?format=pdf", 422, "invalid_request"),
    ]:
        problem(service.http.get(path), status, code)
    problem(service.http.post("/predict", json={"texts": "one"}), 422, "invalid_request")
    problem(service.http.post("/predict", json={"texts": ["a"], "embeddings": [[1]]}), 422, "invalid_request")
    problem(service.http.post("/predict", data={"texts": "one"}), 415, "unsupported_media_type")
    assert service.post("/predict", {"texts": []})["items"] == []


def test_members_are_paged_with_the_examples_first(service):
    documents = subject_documents(30)
    service.train(documents, **QUICK)

    assert [
        item["id"]
        for item in service.all_pages(
            "/documents",
            limit=4,
        )
    ] == [document["id"] for document in documents]
    for cluster in service.get("/clusters")["items"]:
        members = service.all_pages("/documents", limit=4, cluster=cluster["id"])
        assert len({member["id"] for member in members}) == len(members) == cluster["size"]
        assert {member["cluster"] for member in members} == {cluster["id"]}
        assert members[0]["id"] == cluster["examples"][0]["document_id"]


def test_the_csv_has_the_users_columns_and_no_formula(service):
    metadata = {"cluster": "old", "=sum": "=1+1", "amount": "-5.50", "tags": ["é"], "note": " @x"}
    first = {"id": "+cmd", "text": '-rocket, "orbit"\nplanet', "metadata": metadata}
    service.train([first, *subject_texts(9)[0]], **QUICK)
    content = service.http.get("/export?format=csv").content
    header, row, *rest = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert content.startswith(b"\xef\xbb\xbf")
    assert ",".join(header) == "id,text,original_cluster,'=sum,amount,tags,note,cluster,cluster_name,confidence,fits"
    assert row[:7] == ["'+cmd", "'" + first["text"], "old", "'=1+1", "-5.50", '["é"]', "' @x"]
    assert len(rest) == 9


@pytest.mark.parametrize("algorithm", [name for name, each in ALGORITHMS.items() if each.params().reads_vectors])
def test_the_users_own_vectors_serve_training_and_prediction(service, algorithm):
    vectors = (np.eye(3, 5)[np.arange(60) % 3] + np.random.default_rng(0).normal(0, 0.05, (60, 5))).tolist()
    documents = [{"text": "", "label": row % 3, "embedding": vector} for row, vector in enumerate(vectors)]
    job = service.train(documents, k=3, algorithm=algorithm, encoder="provided")
    assert service.get(f"/models/{job['model_id']}")["metrics"]["acc"] == 1
    items = service.post("/predict", {"texts": ["", ""], "embeddings": [vectors[1], [0, 0, 0, 0, 1]]})["items"]
    assert (items[0]["cluster"], items[1]["fits"]) == (service.get("/clusters/2")["cluster"], False)
    assert service.post("/similar", {"text": "", "embedding": vectors[1]})["items"][0]["document_id"] == "2"
    assert "5 numbers" in problem(service.http.post("/predict", json={"texts": ["x"]}), 422, "vectors_missing")


def test_the_service_describes_itself(service):
    algorithms = {item["name"]: item for item in service.get("/algorithms")["items"]}
    assert list(algorithms) == list(ALGORITHMS)
    assert algorithms["nvtc"]["params"]["properties"]["dimensions"]["default"] == 50
    document = service.get("/openapi.json")
    references = {part.partition('"')[0] for part in json.dumps(document).split("#/components/schemas/")[1:]}
    assert references == document["components"]["schemas"].keys()
    assert "https://" not in service.http.get("/docs").text


def test_a_long_export_is_whole_and_many_at_once_all_finish(service):
    service.train(subject_documents(4000), **QUICK)
    assert [json.loads(line)["id"] for line in service.http.get("/export").text.splitlines()] == [
        f"d{row}" for row in range(4000)
    ]
    service.clear()
    service.train(subject_documents(300), **QUICK)
    with ThreadPoolExecutor(100) as pool:
        assert set(pool.map(lambda _: service.http.get("/export").text.count("\n"), range(100))) == {300}
