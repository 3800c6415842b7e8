"""The main job, through HTTP alone, on both deployments."""

import csv
import io
import json

import numpy as np
import polars as pl

from models.encoders.choice import GPU_ENCODER
from tests.harness.corpora import EXAMPLE
from tests.harness.service import checked


def test_a_file_goes_in_and_every_kind_of_result_comes_out(service, hub_model):
    rows = list(csv.DictReader(io.StringIO(EXAMPLE.read_text())))
    response = service.http.post("/corpora", files={"file": ("tickets.csv", EXAMPLE.read_bytes())}, data={"k": "8"})
    created = checked(response)
    assert (response.status_code, response.headers["location"]) == (202, f"/jobs/{created['job']['id']}")
    assert created["corpus"]["document_count"] == len(rows)
    assert created["corpus"]["reading"]["text_columns"] == ["subject", "body"]

    job = service.finished(created["job"])
    assert (job["status"], job["progress"]["fraction"], job["error"], job["warnings"]) == ("succeeded", 1, None, [])
    assert (job["options"]["language"], job["options"]["encoder"]) in [("en", hub_model()), ("en", GPU_ENCODER)]
    model = service.get(f"/models/{job['model_id']}")
    assert (model["k"], model["algorithm"], model["is_current"]) == (8, "nvtc", True)
    assert model["metrics"]["acc"] > 0.75
    assert {"nmi", "ami", "ari", "perplexity"} < model["metrics"].keys()
    assert service.get(f"/corpora/{job['corpus_id']}")["model_id"] == model["id"]

    clusters = service.get("/clusters")["items"]
    assert [cluster["id"] for cluster in clusters] == list(range(8))
    assert sum(cluster["size"] for cluster in clusters) == len(rows)
    topics = service.get("/topics", top=4)["items"]
    assert [[word["word"] for word in topic["words"]] for topic in topics] == [each["words"][:4] for each in clusters]
    assert len(service.get("/topics", by="dimension")["items"]) == 50

    exported = [json.loads(line) for line in service.http.get("/export").text.splitlines()]
    assert [{column: line[column] for column in rows[0]} for line in exported] == rows
    predicted = service.post("/predict", {"texts": [line["text"] for line in exported], "include_embeddings": True})
    assert [item["cluster"] for item in predicted["items"]] == [line["cluster"] for line in exported]

    matrix = np.load(io.BytesIO(service.http.get("/embeddings?format=npy").content))
    np.testing.assert_allclose([item["embedding"] for item in predicted["items"]], matrix, atol=1e-4)
    table = pl.read_parquet(service.http.get("/embeddings?format=parquet").content)
    assert table["id"].to_list() == [row["id"] for row in rows]
    assert np.array_equal(table["embedding"].to_numpy(), matrix)

    line = exported[5]
    answer = service.get(f"/clusters/{line['id']}")
    assert (answer["model_id"], answer["cluster"], answer["name"]) == (
        model["id"],
        line["cluster"],
        line["cluster_name"],
    )
    assert len(answer["alternatives"]) == 2
    assert service.get(f"/embeddings/{line['id']}")["embedding"] == matrix[5].tolist()

    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    nearest = [rows[row]["id"] for row in np.argsort(-units @ units[5])[:6]]
    assert [item["document_id"] for item in service.get(f"/similar/{line['id']}", top=5)["items"]] == nearest[1:]
    assert [item["document_id"] for item in service.post("/similar", {"text": line["text"]}, top=6)["items"]] == nearest
