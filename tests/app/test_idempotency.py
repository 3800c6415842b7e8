from concurrent.futures import ThreadPoolExecutor

from tests.harness.corpora import subject_documents, subject_texts
from tests.harness.service import checked, problem

QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}


def test_every_request_that_creates_is_answered_once(service):
    def twice(key, path, **request):
        first, second = (service.http.post(path, headers={"Idempotency-Key": key}, **request) for _ in range(2))
        assert (second.status_code, second.text, second.headers["location"], second.headers["idempotent-replayed"]) == (
            first.status_code,
            first.text,
            first.headers["location"],
            "true",
        )
        return checked(first)

    file = {"file": ("a.txt", "\n".join(subject_texts(30)[0]).encode())}
    job = service.succeeded(twice("file", "/corpora", files=file, data=QUICK)["job"])
    corpus = f"/corpora/{job['corpus_id']}"
    service.succeeded(twice("add", f"{corpus}/documents", json={"documents": ["comet orbit"]})["job"])
    service.succeeded(twice("train", f"{corpus}/jobs", json=QUICK))
    twice("rename", "/edits/rename", json={"cluster": 0, "name": "x"})
    twice("merge", "/edits/merge", json={"clusters": [0, 1]})
    service.succeeded(twice("split", "/edits/split", json={"cluster": 0}))
    twice("move", "/edits/move", json={"cluster": 0, "document_ids": ["1"]})
    twice("undo", "/edits/undo")
    assert service.get(f"/models/{service.get(corpus)['model_id']}")["edit"]["action"] == "split"
    assert len(service.get("/models")["items"]) == 6
    twice("compare", f"{corpus}/comparisons", json={"algorithms": ["lda"], "k": [2], "seeds": [0]})
    assert (service.get(corpus)["document_count"], len(service.get("/jobs")["items"])) == (31, 5)

    other_file = {"file": ("a.txt", file["file"][1] + b"!")}
    reused = service.http.post("/corpora", files=other_file, data=QUICK, headers={"Idempotency-Key": "file"})
    problem(reused, 422, "idempotency_key_reused")


def test_retries_that_race_make_one_corpus_and_a_refusal_uses_up_no_key(service):
    def post(documents):
        return service.http.post(
            "/corpora", json={"documents": documents, **QUICK}, headers={"Idempotency-Key": "race"}
        )

    problem(post(["alone"]), 422, "too_few_documents")
    with ThreadPoolExecutor(6) as pool:
        answers = list(map(checked, pool.map(post, [subject_documents(2000)] * 6)))
    assert answers == answers[:1] * 6
    assert [corpus["id"] for corpus in service.get("/corpora")["items"]] == [answers[0]["corpus"]["id"]]


def test_edits_that_race_their_retries_are_made_once(service):
    def merge(_):
        return checked(service.http.post("/edits/merge", json={"clusters": [0, 1]}, headers={"Idempotency-Key": "m"}))

    service.train(subject_documents(30), **QUICK)
    with ThreadPoolExecutor(6) as pool:
        assert len({model["id"] for model in pool.map(merge, range(6))}) == 1
