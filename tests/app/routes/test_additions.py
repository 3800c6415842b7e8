import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.harness.corpora import subject_documents, subject_texts
from tests.harness.service import checked, problem

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}
DOCUMENTS = subject_documents(30)


def sizes(service, **model):
    return sorted(cluster["size"] for cluster in service.get("/clusters", **model)["items"])


def test_overlapping_documents_are_added_replaced_or_left(service):
    job = service.train(DOCUMENTS, **QUICK)
    assert service.get("/similar/d0", top=99)["items"]
    overlap = [
        DOCUMENTS[0] | {"text": DOCUMENTS[1]["text"]},
        DOCUMENTS[2] | {"metadata": {"status": "closed"}},
        DOCUMENTS[3],
        {"id": "new", "text": DOCUMENTS[5]["text"]},
    ]
    added = service.add(job["corpus_id"], overlap)
    assert (added["added"], added["replaced"], added["unchanged"], added["corpus"]["document_count"]) == (1, 2, 1, 31)
    assert (added["job"]["kind"], service.get(f"/jobs/{added['job']['id']}")["model_id"]) == ("assign", job["model_id"])
    rows = service.exported()
    assert list(rows) == [*(document["id"] for document in DOCUMENTS), "new"]
    assert (rows["d2"]["status"], rows["d3"]["status"]) == ("closed", None)
    assert sizes(service) == [9, 11, 11]
    matrix = np.load(io.BytesIO(service.http.get("/embeddings").content))
    for name, twin in ("d0", "d1"), ("new", "d5"):
        assert rows[name]["cluster"] == rows[twin]["cluster"]
        assert service.get(f"/similar/{twin}")["items"][0]["document_id"] == name
        assert matrix[list(rows).index(name)].tolist() == service.get(f"/embeddings/{twin}")["embedding"]
    for cluster in service.get("/clusters")["items"]:
        assert {rows[example["document_id"]]["cluster"] for example in cluster["examples"]} == {cluster["id"]}
    flags = [service.add(job["corpus_id"], [DOCUMENTS[4] | {"metadata": {"status": flag}}]) for flag in (1, True, None)]
    assert [each["replaced"] for each in flags] == [1, 1, 1]
    again = service.add(job["corpus_id"], overlap)
    assert (again["unchanged"], service.exported()) == (4, rows)


def test_generated_ids_carry_on_and_never_replace(service):
    texts = subject_texts(40)[0]
    corpus = service.train([*texts[:6], {"id": "8", "text": texts[6]}], **QUICK)["corpus_id"]
    service.http.delete(f"/corpora/{corpus}/documents?id=6").raise_for_status()
    service.add(corpus, [texts[7], texts[8], {"id": "10", "text": texts[9]}, texts[10]])
    assert list(service.exported()) == ["1", "2", "3", "4", "5", "8", "7", "9", "10", "11"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda start: service.add(corpus, texts[start : start + 5]), range(20, 40, 5)))
    rows = service.exported().values()
    assert len(rows) == service.get(f"/corpora/{corpus}")["document_count"] == sum(sizes(service)) == 30


def test_a_bad_addition_or_a_dry_run_changes_nothing(service):
    corpus = service.train(DOCUMENTS, **QUICK)["corpus_id"]
    path, before = f"/corpora/{corpus}/documents", service.exported()
    change = [{"id": "d0", "text": "other"}, "comet"]
    problem(service.http.post(path, json={"documents": [*change, change[0]]}), 422, "duplicate_id")
    problem(service.http.post(path, json={"documents": change, "k": 3}), 422, "invalid_request")
    problem(service.http.post("/corpora/x/documents", json={"documents": change}), 404, "corpus_not_found")
    shown = service.post(path, {"documents": change, "dry_run": True})
    assert (shown["added"], shown["replaced"], [each["id"] for each in shown["documents"]]) == (1, 1, ["d0", None])
    table = "Ticket;Body\n" + "".join(f"T{row};{each['text']}\n" for row, each in enumerate(DOCUMENTS))
    response = service.http.post("/corpora", files={"file": ("a.csv", table)}, data={"dry_run": "true"})
    shown = checked(response)
    assert (response.status_code, shown["added"], shown["reading"]["text_columns"]) == (200, 30, ["Body"])
    assert shown["documents"][1]["text"] == DOCUMENTS[1]["text"]
    assert (service.exported(), len(service.get("/corpora")["items"]), len(service.get("/jobs")["items"])) == (
        before,
        1,
        1,
    )
    assert service.add(corpus, [])["added"] == 0


def test_a_model_assigns_what_it_has_not_seen_once_it_is_current(service):
    stored = service.post("/corpora", {"documents": DOCUMENTS[:20], "train": False})["corpus"]["id"]
    response = service.http.post(f"/corpora/{stored}/documents", json={"documents": DOCUMENTS[20:]})
    assert (response.status_code, response.json()["job"]) == (201, None)
    first, _ = (service.retrain(stored, **QUICK)["model_id"] for _ in range(2))
    service.add(stored, [{"id": "late", "text": "comet orbit"}, {"id": "d0", "text": "oven flour"}])
    for name in "late", "d0":
        unseen = service.get(f"/clusters/{name}", model=first)
        assert (unseen["cluster"], unseen["reason"]) == (None, "not_assigned")
        assert service.get(f"/embeddings/{name}", model=first)["embedding"] is None
        assert service.get(f"/similar/{name}", model=first)["items"] == []
    assert sizes(service, model=first) == [9, 10, 10]
    service.succeeded(checked(service.http.patch(f"/corpora/{stored}", json={"model_id": first}))["job"])
    assert sizes(service, model=first) == [10, 10, 11]
    assert checked(service.http.patch(f"/corpora/{stored}", json={"model_id": first}))["job"] is None


def test_changes_during_training_reach_its_model(service):
    documents = [each | {"text": each["text"] + " zorblatt" * (each["id"] in ("d0", "d2"))} for each in DOCUMENTS]
    job = service.submit(documents, k=3, encoder="none", params={"steps": 600})
    service.job_when(job, lambda job: job["progress"]["stage"] == "train")
    path = f"/corpora/{job['corpus_id']}/documents"
    service.post(path, {"documents": [{"id": "late", "text": "comet orbit"}, {"id": "d0", "text": "oven flour"}]})
    service.http.delete(f"{path}?id=d2").raise_for_status()
    service.succeeded(job)
    service.succeeded(service.get("/jobs")["items"][0])
    rows = service.exported()
    assert (rows["late"]["cluster"], rows["d0"]["cluster"]) == (rows["d3"]["cluster"], rows["d1"]["cluster"])
    assert sizes(service) == [9, 10, 11]
    assert "zorblatt" not in service.http.get("/topics?top=50").text


def test_a_word_leaves_the_topics_with_its_last_document_and_no_sooner(service):
    marked = [each | {"text": f"{each['text']} İstanbul Σεισμός"} for each in DOCUMENTS[:9:3]]
    marked[0]["text"] += " anton"
    corpus = service.train([*marked, *DOCUMENTS[9:], "garlic from the canton"], **QUICK)["corpus_id"]

    def shown():
        words = {word["word"] for topic in service.get("/topics", top=50)["items"] for word in topic["words"]}
        return words & {"istanbul", "σεισμός", "anton"}

    assert len(shown()) == 3
    service.http.delete(f"/corpora/{corpus}/documents?id=d0").raise_for_status()
    assert shown() == {"istanbul", "σεισμός"}
    service.add(corpus, DOCUMENTS[3:9:3])
    assert shown() == set()


def test_additions_to_a_corpus_of_own_vectors_need_them(service):
    documents = [{"text": "", "embedding": np.eye(3)[row % 3].tolist()} for row in range(9)]
    corpus = service.train(documents, k=3, algorithm="mixture", encoder="provided")["corpus_id"]
    for bad in "a text", {"text": "", "embedding": [1, 0]}:
        refusal = service.http.post(f"/corpora/{corpus}/documents", json={"documents": [bad]})
        assert "3 numbers" in problem(refusal, 422, "vectors_missing")
    service.add(corpus, [{"id": "new", "text": "", "embedding": [0, 0.9, 0.1]}])
    assert service.get("/clusters/new")["cluster"] == service.get("/clusters/2")["cluster"]


def test_a_deleted_document_is_in_no_answer_of_any_model(service):
    secret = {"id": "gone/1", "text": "zanzibarish quixotry", "time": "2026-01-05", "metadata": {"note": "zanzibarish"}}
    job = service.train([*DOCUMENTS[:3], secret], k=4, encoder="none", params={"steps": 5})
    corpus, cluster = job["corpus_id"], service.get("/clusters/d0")["cluster"]
    models = [job["model_id"], service.post("/edits/move", {"document_ids": ["gone/1"], "cluster": cluster})["id"]]
    models.append(service.retrain(corpus, k=4, algorithm="mixture", encoder="none")["model_id"])
    paths = "/clusters", "/topics?top=50", "/topics?by=dimension&top=50", "/documents", "/similar/d0", "/map", "/export"

    def answers():
        every = (*paths, "/hierarchy", "/duplicates", "/trends?by=note", "/emerging", f"/diff?from={models[0]}")
        texts = [
            service.http.get(f"{path}{'&' if '?' in path else '?'}model={model}").text
            for path in every
            for model in models
        ]
        return " ".join(texts)

    assert "zanzibarish" in answers()
    problem(service.http.delete(f"/corpora/{corpus}/documents?id=gone/1&id=nobody"), 404, "document_not_found")
    assert service.get(f"/corpora/{corpus}")["document_count"] == 4
    assert service.http.delete(f"/corpora/{corpus}/documents?id=gone/1").status_code == 204
    assert not [word for word in ("zanzibarish", "quixotry", "gone/1") if word in answers()]
    assert DOCUMENTS[0]["text"] in answers()
    for model in models:
        problem(service.http.get("/clusters/gone/1", params={"model": model}), 404, "document_not_found")
        assert sizes(service, model=model) == [0, 1, 1, 1]
    assert not any(secret["text"].encode() in file.read_bytes() for file in service.settings["data_dir"].glob("*"))


def test_a_corpus_can_be_emptied_and_filled_again(service):
    corpus = service.train(DOCUMENTS[:6], **QUICK)["corpus_id"]
    service.http.delete(f"/corpora/{corpus}/documents", params={"id": list(service.exported())}).raise_for_status()
    for path in "/clusters", "/documents", "/map", "/hierarchy", "/trends", "/emerging", "/duplicates", "/embeddings":
        assert service.http.get(path).status_code == 200, path
    assert service.post("/similar", {"text": DOCUMENTS[0]["text"]})["items"] == []
    problem(service.http.post(f"/corpora/{corpus}/jobs"), 422, "too_few_documents")
    service.add(corpus, DOCUMENTS)
    service.retrain(corpus, **QUICK)
    assert sizes(service) == [10, 10, 10]
