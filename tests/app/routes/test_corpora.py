import json

import pytest

from tests.harness.corpora import subject_documents, subject_texts
from tests.harness.service import checked, problem

TEXTS = subject_texts(12)[0]
QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}


def post_raw(service, body):
    content = body if isinstance(body, bytes) else json.dumps(body)
    return service.http.post("/corpora", content=content, headers={"Content-Type": "application/json"})


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("body", "code", "named"),
    [
        ({"documents": []}, "too_few_documents", ["2"]),
        ({"documents": ["alone"]}, "too_few_documents", ["at least 2"]),
        ({"documents": TEXTS, "k": 13}, "k_too_large", ["13", "12"]),
        ({"documents": TEXTS, "k": 0}, "invalid_request", ["k:", "auto"]),
        ({"documents": TEXTS, "k": True}, "invalid_request", ["k:"]),
        ({"documents": TEXTS, "k": float("nan")}, "invalid_request", ["k:"]),
        ({"documents": TEXTS, "algorithm": "magic"}, "invalid_request", ["nvtc", "mixture"]),
        ({"documents": TEXTS, "params": {"dimension": 9}}, "invalid_request", ["params.dimension:", "dimensions"]),
        ({"documents": TEXTS, "language": "klingon"}, "invalid_request", ["language", "de"]),
        ({"documents": TEXTS, "clusters": 3}, "invalid_request", ["clusters"]),
        ({"documents": TEXTS, "\ud800": 3}, "invalid_request", []),
        ({"documents": TEXTS, "encoder": "provided"}, "vectors_missing", ["embedding"]),
        ({"texts": TEXTS}, "invalid_request", ["documents"]),
        (TEXTS, "invalid_request", ["documents"]),
        ({"documents": [*TEXTS, 7]}, "invalid_request", ["documents.12"]),
        ({"documents": [*TEXTS, {"body": "x"}]}, "invalid_request", ["documents.12.text"]),
        ({"documents": [*TEXTS, {"text": "x", "time": "2026"}]}, "invalid_request", ["documents.12.time"]),
        ({"documents": [*TEXTS, {"text": "x", "time": "0001-01-01T00:00+05:00"}]}, "invalid_request", ["time"]),
        ({"documents": [{"id": 4, "text": "x"}, "y", {"id": "4", "text": "z"}]}, "duplicate_id", ["'4'", "1", "3"]),
        ({"documents": [*TEXTS, {"id": "a\0", "text": "x"}]}, "invalid_document", ["13", "NUL"]),
        ({"documents": [*TEXTS, {"id": "é" * 513, "text": "x"}]}, "invalid_document", ["512"]),
        ({"documents": [*TEXTS, {"text": "x", "metadata": nested(50)}]}, "invalid_document", ["nested"]),
        ({"documents": [{"text": "x", "embedding": [1] * n} for n in (2, 3)]}, "invalid_document", ["2", "3"]),
        ({"documents": [{"text": "x", "embedding": [1e99]}] * 2}, "invalid_document", ["finite"]),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(service, body, code, named):
    detail = problem(post_raw(service, body), 422, code)
    assert all(part in detail for part in named), detail
    assert service.get("/corpora")["items"] == service.get("/jobs")["items"] == []


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\xfd"], ids=len)
def test_a_body_that_is_not_json(service, body):
    problem(post_raw(service, body), 400, "malformed_request")


def test_bad_uploads(service):
    def upload(content, **fields):
        return service.http.post("/corpora", files={"file": ("a.csv", content)}, data=fields)

    table = "id,text\n" + "".join(f"{row},some words here\n" for row in range(15_000))
    assert "line 9 and line 15002" in problem(upload(table + "7,again\n"), 422, "duplicate_id")
    assert "body" in problem(upload(table, text_column="body"), 422, "unknown_column")
    assert "params" in problem(upload(table, params="{"), 422, "invalid_request")
    assert "file" in problem(service.http.post("/corpora", files={"k": (None, "3")}), 422, "invalid_request")
    problem(service.http.post("/corpora", data={"documents": "x"}), 415, "unsupported_media_type")
    broken = service.http.post("/corpora", content=b"x", headers={"Content-Type": "multipart/form-data"})
    problem(broken, 400, "malformed_request")
    assert service.get("/corpora")["items"] == []


def test_a_form_takes_the_training_options(service):
    lines = "\n".join(map(json.dumps, subject_documents(12)))
    fields = {"k": "3", "encoder": "none", "seed": "", "params": '{"dimensions": 7}', "stop_words": ["comet", "oven"]}
    fields["categories"] = ['[{"name": "garlic"}]', '{"name": "rocket"}']
    job = service.finished(
        checked(service.http.post("/corpora", files={"file": ("a.jsonl", lines)}, data=fields))["job"]
    )
    assert job["options"]["stop_words"] == ["comet", "oven"]
    assert [category["name"] for category in job["options"]["categories"]] == ["garlic", "rocket"]
    assert len(service.get("/embeddings/d3")["embedding"]) == 7


def test_what_no_database_can_store_is_cleaned_alike_on_both(service):
    metadata = {"n": float("nan"), "k\0": ["\udc00", float("inf")], "big": 10**30}
    odd = {"id": "odd", "text": "comet\0orbit \ud800", "label": "a\0", "metadata": metadata}
    body = {"documents": [*TEXTS, odd | {"time": "2026-03-01T01:00:00+02:00"}, float("nan")], "name": "n\0\ud800"}
    created = checked(post_raw(service, body | QUICK))
    service.finished(created["job"])
    assert created["corpus"]["name"] == "n \ufffd"
    stored, missing = service.get("/documents")["items"][-2:]
    assert (stored["text"], stored["label"], stored["time"]) == ("comet orbit \ufffd", "a ", "2026-02-28T23:00:00Z")
    assert stored["metadata"] == {"n": None, "k ": ["\ufffd", None], "big": 10**30}
    assert (missing["text"], missing["cluster"], missing["reason"]) == (None, None, "empty_text")
    predicted = service.http.post(
        "/predict", content=json.dumps({"texts": [odd["text"], None]}), headers={"Content-Type": "application/json"}
    )
    assert [item["cluster"] for item in checked(predicted)["items"]] == [stored["cluster"], None]


def test_values_as_data_frames_write_them(service):
    given = [(1.0, "20260105"), (True, 1767571200000), (float("nan"), "")]
    service.finished(
        checked(
            post_raw(
                service,
                QUICK
                | {
                    "documents": [
                        {"id": row + 1.0, "text": TEXTS[row], "label": label, "time": time}
                        for row, (label, time) in enumerate(given)
                    ]
                },
            )
        )["job"]
    )
    stored = [(item["id"], item["label"], item["time"]) for item in service.get("/documents")["items"]]
    assert stored == [("1", "1", "2026-01-05T00:00:00Z"), ("2", "true", "2026-01-05T00:00:00Z"), ("3", None, None)]


def test_a_deleted_corpus_leaves_no_text_in_the_data_folder(service):
    service.train([f"{text} zanzibarish" for text in TEXTS], **QUICK)
    service.clear()
    assert not any(b"zanzibarish" in file.read_bytes() for file in service.settings["data_dir"].glob("*"))


def test_generated_ids_step_around_the_users_own(service):
    service.train([*TEXTS[:3], {"id": "2", "text": TEXTS[3]}, {"id": "007", "text": TEXTS[4]}], **QUICK)
    assert [document["id"] for document in service.get("/documents")["items"]] == ["1", "3", "4", "2", "007"]


def test_a_corpus_with_no_usable_text_fails_once_and_says_so(service):
    job = service.finished(service.submit(["the and of", "123 456", "🙂🙂", ""]))
    assert (job["status"], job["attempt"], job["error"]["code"]) == ("failed", 1, "no_usable_text")


def test_store_train_choose_and_delete(service):
    response = post_raw(service, {"documents": TEXTS, "train": False})
    path = response.headers["location"]
    assert (response.status_code, response.json()["job"]) == (201, None)
    problem(service.http.get("/clusters"), 404, "no_model")
    problem(service.http.post(f"{path}/jobs", json={"k": 99}), 422, "k_too_large")

    first, second = (service.finished(service.post(f"{path}/jobs", QUICK | {"k": k}))["model_id"] for k in (2, 3))
    assert service.get("/clusters")["model_id"] == second
    assert len(service.get("/clusters", model=first)["items"]) == 2
    problem(service.http.delete(f"/models/{second}"), 409, "model_is_current")
    changed = checked(service.http.patch(path, json={"model_id": first, "name": "new"}))
    assert (changed["model_id"], changed["name"]) == (first, "new")
    for model in second, first:
        assert service.http.delete(f"/models/{model}").status_code == 204
        problem(service.http.get("/clusters", params={"model": model}), 404, "model_not_found")
    assert service.get(path)["model_id"] is None

    assert service.http.delete(path).status_code == 204
    problem(service.http.get(path), 404, "corpus_not_found")
    assert service.get("/jobs")["items"] == []


def test_lists_come_in_pages_newest_first(service):
    made = [service.post("/corpora", {"documents": TEXTS, "train": False})["corpus"]["id"] for _ in range(4)]
    first = service.get("/corpora", limit=2)
    second = service.get("/corpora", limit=2, cursor=first["next_cursor"])
    assert [corpus["id"] for corpus in first["items"] + second["items"]] == made[::-1]
    assert second["next_cursor"] is None
    problem(service.http.get("/corpora?cursor=x"), 422, "invalid_request")
