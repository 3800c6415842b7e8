import pytest

from tests.harness.corpora import MORE_SUBJECTS, SUBJECTS, subject_documents, subject_texts
from tests.harness.service import problem

QUICK = {"algorithm": "mixture", "encoder": "none"}
DOCUMENTS = subject_documents(60)
TEXTS = [document["text"] for document in DOCUMENTS]


def clusters(service, **model):
    return {cluster["id"]: cluster for cluster in service.get("/clusters", **model)["items"]}


def cluster_of(service, name, **model):
    return service.get(f"/clusters/{name}", **model)["cluster"]


def assert_all_answers_agree(service):
    rows, listed = service.exported(), clusters(service)
    predicted = service.post("/predict", {"texts": [row["text"] for row in rows.values()]})["items"]
    for stored, prediction in zip(service.all_pages("/documents"), predicted, strict=True):
        row = rows[stored["id"]]
        assert (row["cluster"], row["cluster_name"], row["confidence"]) == (
            stored["cluster"],
            listed[stored["cluster"]]["name"],
            stored["confidence"],
        )
        assert stored["cluster"] not in [other["cluster"] for other in stored["alternatives"]]
        if not stored["moved"]:
            assert (prediction["cluster"], prediction["name"]) == (stored["cluster"], stored["name"])
            assert prediction["confidence"] == pytest.approx(stored["confidence"], abs=1e-3)
    trends = {series["cluster"]: series["total"] for series in service.get("/trends", interval="all")["items"]}
    for number, cluster in listed.items():
        members = [member["id"] for member in service.all_pages("/documents", cluster=number, limit=7)]
        assert sorted(members) == sorted(name for name, row in rows.items() if row["cluster"] == number)
        assert len(members) == cluster["size"] == trends[number] == len(service.exported(cluster=number))
        assert {example["document_id"] for example in cluster["examples"]} <= set(members)
        assert len(cluster["examples"]) == min(5, len(members))
    assert service.get("/hierarchy")["items"][-1]["clusters"] == list(listed)


def test_rename_merge_move_and_undo(service):
    first = service.train(DOCUMENTS, k=3, **QUICK)["model_id"]
    space, cooking, football = (cluster_of(service, f"d{row}") for row in range(3))
    original = service.get("/clusters")

    named = service.post("/edits/rename", {"cluster": cooking, "name": " =Kitchen <b> "})
    assert (named["parent_id"], named["is_current"], named["edit"]["action"]) == (first, True, "rename")
    merged = service.post("/edits/merge", {"clusters": [space, cooking]})
    assert (merged["k"], merged["metrics"]["acc"]) == (2, pytest.approx(2 / 3))
    both = clusters(service)[space]
    assert (both["name"], both["size"]) == ("=Kitchen <b>", 40)
    assert all(set(both["words"]) & set(SUBJECTS[subject].split()) for subject in ("space", "cooking"))
    confusion = service.get("/confusion")
    assert confusion["labels"] == ["cooking", "football", "space"]
    assert {row["cluster"]: row["counts"] for row in confusion["items"]} == {space: [20, 0, 20], football: [0, 20, 0]}
    [change] = service.get("/diff")["merged"]
    assert ({each["id"] for each in change["before"]}, change["after"]["id"]) == ({space, cooking}, space)

    examples = [example["document_id"] for example in clusters(service)[football]["examples"]]
    service.post(
        "/edits/move", {"document_ids": [*examples, *(f"d{row}" for row in range(2, 30, 3))], "cluster": space}
    )
    moved = service.get("/clusters/d2")
    assert (moved["cluster"], moved["moved"], moved["alternatives"][0]["cluster"]) == (space, True, football)
    assert_all_answers_agree(service)
    service.post("/edits/move", {"document_ids": ["d2"], "cluster": football})
    assert not service.get("/clusters/d2")["moved"]

    assert service.get("/clusters", model=first) == original
    for _ in range(4):
        service.post("/edits/undo")
    assert service.get("/clusters") == original
    problem(service.http.post("/edits/undo"), 409, "nothing_to_undo")


@pytest.mark.parametrize("algorithm", ["nvtc", "gsdpmm"])
def test_predictions_and_additions_follow_splits(service, algorithm):
    job = service.train([*DOCUMENTS], k=1, algorithm=algorithm, encoder="none")
    service.post("/edits/rename", {"cluster": 0, "name": "All"})
    split = service.succeeded(service.post("/edits/split", {"cluster": 0}))
    assert (split["kind"], sorted(clusters(service)), clusters(service)[0]["name"]) == ("split", [0, 1], "All")
    assert [cluster["size"] for cluster in clusters(service).values()] == [40, 20]
    stray = next(name for name, row in service.exported().items() if row["cluster"] == 1)
    service.post("/edits/move", {"document_ids": [stray], "cluster": 0})
    service.succeeded(service.post("/edits/split", {"cluster": 0}))
    [change] = service.get("/diff")["split"]
    assert [each["id"] for each in change["after"]] == [0, 2]
    assert cluster_of(service, stray) in (0, 2)

    service.add(job["corpus_id"], subject_documents(9, seed=1, prefix="new"))
    assert_all_answers_agree(service)
    rows = service.exported()
    assert len({(row["label"], row["cluster"]) for name, row in rows.items() if name != stray}) == 3
    assert len({cluster["name"] for cluster in clusters(service).values()}) == 3
    service.post("/edits/undo")
    service.succeeded(service.get("/jobs")["items"][0])
    assert_all_answers_agree(service)
    assert sorted(clusters(service)) == [0, 1]


def test_edits_that_cannot_be_made(service):
    job = service.train([*DOCUMENTS, *["Disk quota exceeded"] * 10], k=4, **QUICK)
    alerts = cluster_of(service, "1")
    name = clusters(service)[0]["name"]
    for action, body, status, code in [
        ("rename", {"cluster": 9, "name": "x"}, 404, "cluster_not_found"),
        ("rename", {"cluster": 1, "name": "  "}, 422, "invalid_request"),
        ("rename", {"cluster": 1, "name": name}, 409, "name_taken"),
        ("merge", {"clusters": [1, 1]}, 422, "invalid_request"),
        ("merge", {"clusters": [1, 10**30]}, 404, "cluster_not_found"),
        ("move", {"cluster": 1, "document_ids": ["d0", "no\0body"]}, 404, "document_not_found"),
        ("split", {"cluster": alerts, "k": 11}, 422, "k_too_large"),
    ]:
        problem(service.http.post(f"/edits/{action}", json=body), status, code)
    assert service.finished(service.post("/edits/split", {"cluster": alerts}))["error"]["code"] == "cannot_split"
    assert [model["id"] for model in service.get("/models")["items"]] == [job["model_id"]]
    service.post("/edits/rename", {"cluster": 1, "name": "x"}, model=job["model_id"])
    stale = service.http.post("/edits/rename", json={"cluster": 1, "name": "y"}, params={"model": job["model_id"]})
    problem(stale, 409, "model_not_current")


@pytest.mark.parametrize("start", ["auto", "fresh"])
def test_ids_names_merges_and_moves_outlive_a_retraining(service, start):
    corpus = service.train(DOCUMENTS, k=3, **QUICK)["corpus_id"]
    space, cooking, football = (cluster_of(service, f"d{row}") for row in range(3))
    service.post("/edits/merge", {"clusters": [football, cooking], "name": "Weekend"})
    edited = service.post("/edits/move", {"document_ids": ["d0"], "cluster": football})["id"]
    names = {number: cluster["name"] for number, cluster in clusters(service).items()}
    # The new subject outnumbers the cluster that the old model puts it in.
    service.add(corpus, subject_documents(70, subjects={"music": MORE_SUBJECTS["music"]}, prefix="m"))

    model = service.get(f"/models/{service.retrain(corpus, k=4, seed=5, start=start, **QUICK)['model_id']}")
    assert (model["k"], model["continued_from"]) == (3, edited if start == "auto" else None)
    assert [cluster_of(service, name) for name in ("d0", "d1", "d2", "d3", "m0")] == [*[football] * 3, space, 3]
    assert {number: clusters(service)[number]["name"] for number in names} == names
    diff = service.get("/diff")
    assert (diff["from_model_id"], [each["id"] for each in diff["appeared"]], diff["vanished"]) == (edited, [3], [])
    assert_all_answers_agree(service)


def test_training_an_unchanged_corpus_again_starts_afresh(service):
    job = service.train(DOCUMENTS, k=3, **QUICK)
    before = service.exported()
    again = service.retrain(job["corpus_id"], k=3, **QUICK)
    assert (service.get(f"/models/{again['model_id']}")["continued_from"], service.exported()) == (None, before)
    diff = service.get("/diff")
    assert (diff["same_cluster_share"], diff["information_distance"]) == (1, pytest.approx(0, abs=1e-9))


def test_categories_name_their_clusters_and_stay(service):
    categories = [
        {"name": "Food", "words": ["garlic", "oven"]},
        {"name": "Sport", "document_ids": ["d2", "d8", "d11", "d0", "nobody"]},
    ]
    job = service.train(DOCUMENTS, k=3, categories=categories, **QUICK)
    assert "nobody" in job["warnings"][0]
    service.add(job["corpus_id"], subject_texts(9, seed=2)[0])
    assert len(service.retrain(job["corpus_id"], **QUICK)["options"]["categories"]) == 2
    assert [service.get(f"/clusters/d{row}")["name"] for row in (1, 5, 0)] == ["Food", "Sport", "Sport"]
    assert service.retrain(job["corpus_id"], categories=[], **QUICK)["options"]["categories"] == []


def test_a_split_that_waits_gives_way_to_an_undo_or_another_model(service):
    job = service.train(DOCUMENTS, k=2, stop_words=["comet"], **QUICK)
    corpus, named = job["corpus_id"], service.post("/edits/rename", {"cluster": 0, "name": "mine"})["id"]
    endless = service.post(f"/corpora/{corpus}/jobs", {"k": 3, "encoder": "none", "params": {"steps": 1_000_000}})
    assert service.job_when(endless, lambda job: job["attempt"])["options"]["stop_words"] == ["comet"]
    overtaken, undone = (service.post("/edits/split", {"cluster": 0}) for _ in range(2))
    assert (service.post("/edits/undo")["id"], service.finished(undone)["status"]) == (named, "cancelled")
    last = service.post("/edits/rename", {"cluster": 1, "name": "too"})["id"]
    service.http.patch(f"/corpora/{corpus}", json={"model_id": last}).raise_for_status()
    service.post(f"/jobs/{endless['id']}/cancel")
    assert service.finished(overtaken)["error"]["code"] == "model_not_current"
    service.http.delete(f"/models/{named}").raise_for_status()
    assert service.post("/edits/undo")["id"] == job["model_id"]


def test_a_split_of_a_category_outlives_retraining_and_ids_are_never_used_again(service):
    categories = [{"name": "Home", "words": ["garlic", "oven", "referee", "striker"]}]
    corpus = service.train(DOCUMENTS, k=2, categories=categories, **QUICK)["corpus_id"]
    service.succeeded(service.post("/edits/split", {"cluster": cluster_of(service, "d1")}))
    mine = service.post("/edits/rename", {"cluster": 2, "name": "Mine"})
    before = service.exported()
    assert (service.retrain(corpus, **QUICK)["warnings"], mine["k"]) == ([], 3)
    assert [row["cluster_name"] for row in service.exported().values()] == [
        row["cluster_name"] for row in before.values()
    ]
    service.post("/edits/merge", {"clusters": [0, 1, 2]})
    for model in service.get("/models")["items"][1:]:
        service.http.delete(f"/models/{model['id']}").raise_for_status()
    service.succeeded(service.post("/edits/split", {"cluster": 0}))
    assert sorted(clusters(service)) == [0, 3]
