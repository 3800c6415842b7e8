"""Retries and errors, against made-up answers."""

import gzip
import io
import os
import pickle

import httpx
import pytest

from app.problems import STATUS_OF, Problem
from shoal_client import (
    AccessError,
    ConflictError,
    InvalidRequestError,
    NotFoundError,
    ProblemError,
    Shoal,
    UnavailableError,
    UnreachableError,
)

RUNNING = {"id": "j", "status": "running", "progress": {"stage": "search", "fraction": 0.5}, "finished_at": None}


def answering(*answers, **settings):
    """A client that gets these in turn, and the last one ever after; and the requests that it has sent."""
    sent = []

    def answer(request):
        sent.append(request)
        given = answers[min(len(sent), len(answers)) - 1]
        if isinstance(given, BaseException):
            raise given
        return given if isinstance(given, httpx.Response) else httpx.Response(200, json=given)

    return Shoal(**{"url": "http://127.0.0.1:1"} | settings, transport=httpx.MockTransport(answer)), sent


def refusal(code, **headers):
    return httpx.Response(STATUS_OF[code], json=vars(Problem.of(code, "Why.")), headers=headers)


def breaking_off():
    def content():
        yield b"a long beginning"
        raise httpx.RemoteProtocolError("closed")

    return httpx.Response(200, content=content())


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("ambiguous_model", InvalidRequestError),
        ("k_too_large", InvalidRequestError),
        ("read_only_key", AccessError),
        ("job_not_found", NotFoundError),
        ("name_taken", ConflictError),
        ("internal_error", ProblemError),
    ],
)
def test_a_problem_is_raised_at_once_as_its_kind(code, kind):
    shoal, sent = answering(refusal(code))
    with pytest.raises(ProblemError) as raised:
        shoal.list_clusters()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.code, error.status, error.detail) == (kind, code, STATUS_OF[code], "Why.")
    assert len(sent) == 1


@pytest.mark.parametrize("status", [200, 301, 404, 500])
def test_another_servers_page_is_no_answer(status):
    shoal, _ = answering(httpx.Response(status, html="<h1>Welcome</h1>"))
    with pytest.raises(ProblemError, match="unexpected_answer"):
        shoal.list_corpora()


def test_pauses_double_or_follow_retry_after_and_then_it_gives_up(pauses):
    shoal, sent = answering(refusal("too_many_jobs", **{"Retry-After": "5"}), httpx.Response(502), retries=3)
    with pytest.raises(UnavailableError):
        shoal.list_jobs()
    assert len(sent) == 4
    assert pauses == [5, pytest.approx(0.5, rel=0.25), pytest.approx(1, rel=0.25)]


def test_no_answer_names_the_address_but_not_its_password(pauses):
    shoal, _ = answering(httpx.ConnectError("refused"), url="http://me:secret@127.0.0.1:1")
    with pytest.raises(UnreachableError, match=r"at http://127\.0\.0\.1:1: refused"):
        shoal.get_health()


def test_a_retry_has_the_same_key_and_the_whole_file_even_from_a_pipe(pauses):
    shoal, sent = answering(httpx.ReadError("reset"), {})
    reading, writing = os.pipe()
    os.write(writing, b"all of the file")
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        shoal.upload(pipe)
    shoal.upload(io.BytesIO(b"another"))
    first, again, other = (request.headers["Idempotency-Key"] for request in sent)
    assert first == again != other
    assert all(b"all of the file" in request.content for request in sent[:2])
    assert int(sent[1].headers["Content-Length"]) == len(sent[1].content)


def test_a_deletion_whose_answer_was_lost_has_succeeded(pauses):
    shoal, sent = answering(httpx.ReadError("reset"), refusal("corpus_not_found"))
    shoal.delete_corpus("c")
    assert len(sent) == 2
    with pytest.raises(NotFoundError):
        shoal.delete_corpus("c")


def test_a_download_starts_again_and_never_leaves_half_a_file(pauses, tmp_path):
    file = tmp_path / "out.csv"
    file.touch(0o600)
    answering(breaking_off(), httpx.Response(200, content=b"whole"))[0].export().save(file)
    with pytest.raises(UnreachableError):
        answering(breaking_off(), retries=0)[0].export().save(file)
    assert (list(tmp_path.iterdir()), file.read_bytes(), file.stat().st_mode & 0o777) == ([file], b"whole", 0o600)


def test_the_address_and_the_key_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("SHOAL_URL", "127.0.0.1:2/behind/a/proxy")
    monkeypatch.setenv("SHOAL_API_KEY", "key\n")
    shoal, sent = answering({}, url=None)
    shoal.diff_models(from_="m")
    assert sent[0].url == "http://127.0.0.1:2/behind/a/proxy/diff?from=m"
    assert sent[0].headers["Authorization"] == "Bearer key"


def test_waiting_outlasts_an_outage_and_reports_each_poll():
    done = RUNNING | {"status": "succeeded"}
    shoal, _ = answering(RUNNING, httpx.ConnectError("refused"), refusal("database_unavailable"), done, retries=0)
    seen = []
    assert shoal.wait("j", progress=seen.append) == done
    assert seen == [RUNNING, done]


def test_a_timeout_leaves_the_job_running_and_ctrl_c_cancels_it():
    shoal, sent = answering(RUNNING, KeyboardInterrupt(), refusal("job_finished"))
    with pytest.raises(TimeoutError):
        shoal.wait("j", timeout=0)
    with pytest.raises(KeyboardInterrupt):
        shoal.finish("j")
    assert [request.url.path for request in sent] == ["/jobs/j", "/jobs/j", "/jobs/j/cancel"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_drawn_only_where_someone_looks(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    answering(RUNNING, RUNNING | {"status": "succeeded", "finished_at": "now"})[0].wait("j")
    assert ("50% search" in capsys.readouterr().err) == is_terminal


def test_a_file_that_is_unpacked_as_it_is_read_is_sent_whole(tmp_path):
    content = b"My parcel is late\n" * 100
    (tmp_path / "texts.gz").write_bytes(gzip.compress(content))
    shoal, sent = answering({})
    with gzip.open(tmp_path / "texts.gz") as file:
        shoal.upload(file)
    assert content in sent[0].content
    assert int(sent[0].headers["content-length"]) == len(sent[0].content)
