"""The client against a running service."""

import pickle
from datetime import date
from decimal import Decimal

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from shoal_client import InvalidRequestError, JobFailedError, NotFoundError, Shoal
from tests.harness.corpora import subject_documents, subject_texts
from tests.harness.embedded import address_of, embedded_only

pytestmark = embedded_only
QUICK = {"k": 3, "algorithm": "mixture", "encoder": "none"}
TEXTS, SUBJECTS = subject_texts(30)


def assert_follow_subjects(clusters):
    assert len(set(clusters)) == len(set(zip(clusters, SUBJECTS, strict=True))) == 3


def test_a_list_keeps_its_rows_whatever_is_missing(shoal):
    odd = [None, float("nan"), pd.NA, "", " ", "\ud800\0"]
    result = shoal.cluster(iter([*odd, *np.array(TEXTS)]), **QUICK)
    clusters = [row["cluster"] for row in result.rows()]
    assert clusters[: len(odd)] == [None] * len(odd)
    assert_follow_subjects(clusters[len(odd) :])
    assert [each["size"] for each in result.clusters()] == [10, 10, 10]
    assert [each["cluster"] for each in result.predict(TEXTS * 40)] == clusters[len(odd) :] * 40


def test_a_pandas_frame_comes_back_with_its_index_and_types(shoal):
    frame = pd.DataFrame({"message": TEXTS, "created": pd.Timestamp("2026-03-01"), "cluster": "mine", 7: Decimal(1)})
    frame = frame.reindex([99, *range(30)]).set_axis(["same"] * 31)
    before = frame.copy()
    result = shoal.cluster(frame, **QUICK)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.frame.iloc[:, :4], before.rename(columns={"cluster": "original_cluster"}))
    assert result.frame["cluster"].iloc[0] is pd.NA
    assert_follow_subjects(result.frame["cluster"].tolist()[1:])
    assert (result.corpus["reading"]["text_columns"], result.corpus["reading"]["time_column"]) == (
        ["message"],
        "created",
    )


def test_a_polars_frame_can_bring_its_own_vectors(shoal):
    vectors = np.eye(3)[np.arange(30) % 3] + np.random.default_rng(0).normal(0, 0.01, (30, 3))
    frame = pl.DataFrame({"text": TEXTS, "day": date(2026, 3, 1), "embedding": vectors})
    result = shoal.cluster(frame.lazy(), **QUICK | {"encoder": "provided"})
    assert result.frame.select(frame.columns).equals(frame)
    assert_follow_subjects(result.frame["cluster"].to_list())


@pytest.mark.parametrize(
    "source",
    [pd.Series(TEXTS), pl.Series(TEXTS), tuple(TEXTS), ("texts.txt", "\n".join(TEXTS).encode())],
    ids=["pandas", "polars", "tuple", "named"],
)
def test_other_sources_are_read_alike(shoal, source):
    shown = shoal.preview(source)
    assert (shown["added"], shown["documents"][0]["text"]) == (30, TEXTS[0])
    assert shoal.list_corpora()["items"] == []


def test_any_id_and_every_page(shoal):
    ids = ["..", ".", "a/../b", "/a//b/", "50% ?#+ü", "%2E"]
    documents = subject_documents(30)
    documents[: len(ids)] = [document | {"id": name} for document, name in zip(documents, ids, strict=False)]
    corpus = shoal.cluster(documents, **QUICK).corpus["id"]
    assert [shoal.get_document_cluster(name)["document_id"] for name in ids] == ids
    shoal.delete_documents(corpus, id=[".."])
    assert [each["id"] for each in shoal.each(shoal.list_documents, limit=7)] == [each["id"] for each in documents[1:]]
    with pytest.raises(NotFoundError, match="document_not_found"):
        shoal.get_embedding("..")


def test_lists_and_structures_reach_the_service_in_a_form(shoal):
    options = {"stop_words": ["today", "week"], "categories": [{"name": "Space", "words": ["rocket"]}]}
    result = shoal.cluster(TEXTS, k=3, encoder="none", params={"steps": 2}, **options)
    assert result.job["options"]["stop_words"] == options["stop_words"]
    assert result.job["options"]["params"]["steps"] == 2
    assert result.predict("rocket orbit")[0]["name"] == "Space"


def test_plain_texts_can_be_added_to_a_corpus_from_a_file(shoal):
    file = "ticket_id,subject,body\n" + "".join(f"T{row},Hello {row},{text}\n" for row, text in enumerate(TEXTS))
    result = shoal.cluster(("tickets.csv", file.encode()), text_column=["subject", "body"], **QUICK)
    addition = shoal.add(result.corpus["id"], TEXTS[:2])
    assert (addition["added"], addition["job"]["status"]) == (2, "succeeded")
    clusters = [row["cluster"] for row in shoal.retrain(result.corpus["id"], **QUICK).rows()]
    assert clusters[30:] == clusters[:2]


def test_a_refusal_and_a_failed_job_raise_their_problems(shoal):
    with pytest.raises(InvalidRequestError, match="k_too_large"):
        shoal.cluster(TEXTS, k=31)
    with pytest.raises(JobFailedError) as raised:
        shoal.cluster(["the", "and", "of"], **QUICK)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.job["status"]) == ("no_usable_text", "failed")


def test_an_upload_whose_answer_is_lost_is_stored_once(service, pauses):
    class Losing(httpx.HTTPTransport):
        def handle_request(self, request):
            response = super().handle_request(request)
            if not pauses:
                response.close()
                raise httpx.ReadError("reset")
            return response

    with Shoal(address_of(service), transport=Losing()) as shoal:
        corpus = shoal.upload(TEXTS, train=False)["corpus"]
        assert (shoal.list_corpora()["items"], len(pauses)) == ([corpus], 1)
