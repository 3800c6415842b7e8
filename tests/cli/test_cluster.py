"""`shoal cluster`. Where it uses the shared service it runs in this process, which saves its start."""

import csv
import json
import os
import pty
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
import pytest
from typer.testing import CliRunner

from cli.main import shoal
from tests.harness.corpora import subject_texts
from tests.harness.embedded import address_of, embedded_only
from tests.harness.servers import wait_for
from tests.harness.service import SHOAL, environment

QUICK = "--k", "3", "--algorithm", "mixture", "--encoder", "none"
TEXTS, _ = subject_texts(30)


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "in.csv").open("w") as stream:
        csv.writer(stream).writerows([["ticket_id", "message"], *enumerate([*TEXTS, ""])])
    (tmp_path / "temporary").mkdir()
    return tmp_path / "in.csv"


def cluster(*arguments):
    return CliRunner().invoke(shoal, ["cluster", *arguments], catch_exceptions=False)


def started(*arguments, **streams):
    settings = environment(database_url="sqlite:////nowhere/shoal.db", api_key="another", data_dir="data")
    settings |= {"TMPDIR": str(Path("temporary").resolve()), "TERM": "xterm"}
    return subprocess.Popen([SHOAL, "cluster", "in.csv", *arguments], env=settings, text=True, **streams)


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def test_with_no_service_it_shows_progress_and_leaves_only_what_was_asked_for(tmp_path):
    screen, terminal = pty.openpty()
    outputs = "--out", "out.PARQUET", "--report", "report.html"
    command = started(*QUICK, *outputs, stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    table = command.communicate(timeout=600)[0]
    assert command.returncode == 0, shown
    assert "━" in shown.decode()
    assert b"Read 31 documents from in.csv. Text: message. Id: ticket_id." in shown
    assert b"no cluster: 1." in shown
    assert b"Traceback" not in shown
    assert [line.split()[1] for line in table.splitlines()] == ["size", "10", "10", "10"]
    assert names_in(tmp_path) == {"in.csv", "out.PARQUET", "report.html", "temporary"}
    assert pl.read_parquet("out.PARQUET")["cluster"].null_count() == 1
    report = (tmp_path / "report.html").read_text()
    points = json.loads(report.partition('id="content">')[2].partition("</script>")[0])["points"]
    assert {point["document_id"]: point["snippet"] for point in points} == {str(at): TEXTS[at] for at in range(30)}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process_and_no_file(tmp_path, ending):
    command = started("--out", "out.csv", stderr=subprocess.PIPE)
    assert command.stderr.readline().startswith("Read 31 documents")
    children = psutil.Process(command.pid).children()
    command.send_signal(ending)
    assert "Traceback" not in command.communicate(timeout=600)[1]
    assert command.returncode == 128 + ending
    assert children
    assert not any(child.is_running() for child in children)
    assert names_in(tmp_path) == {"in.csv", "temporary"}


@embedded_only
def test_ctrl_c_cancels_the_job_on_a_running_service(service):
    command = started("--url", address_of(service), "--encoder", "none", "--param", "steps=100000")
    [job] = wait_for(lambda: service.get("/jobs")["items"], "the job")
    service.job_when(job, lambda job: job["progress"]["fraction"])
    command.send_signal(signal.SIGINT)
    assert command.wait(600) == 130
    assert service.get(f"/jobs/{job['id']}")["status"] == "cancelled"


@embedded_only
def test_json_has_the_options_as_they_were_given(service):
    options = "--stop-word", "today", "--param", "steps=2", "--category", "Space=rocket, orbit", "--seed", "7"
    columns = "--id-column", "none", "--text-column", "message"
    result = cluster("in.csv", "--url", address_of(service), "--json", "-k", "3", "--encoder=none", *options, *columns)
    shown = json.loads(result.stdout)
    used = shown["model"]["options"]
    assert (used["stop_words"], used["params"]["steps"], used["seed"]) == (["today"], 2, 7)
    assert shown["corpus"]["reading"]["id_column"] is None
    assert "Space" in [each["name"] for each in shown["clusters"]]
    assert shown["clusters"] == service.get("/clusters")["items"]


@embedded_only
def test_users_text_stays_text(service, file):
    name = "[bold]x[/] :smile: \x1b[2J\x9b\u202e"
    file.write_text(file.read_text().replace("ticket_id", "[/]\u202eid"))
    options = "--id-column", "[/]\u202eid", "--category", f"{name}=rocket"
    result = cluster("in.csv", "--url", address_of(service), *QUICK, *options)
    assert "[bold]x[/] :smile:" in result.stdout, result.output
    assert "Id: [/] id." in result.stderr
    assert not set(result.output) & set("\x1b\x9b\u202e")


@embedded_only
@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--text-column", "nope"], "unknown_column", "as --text-column"),
        (["--k", "32"], "k_too_large", "31 documents"),
        (["--k", "many"], "invalid_request", "whole number"),
    ],
)
def test_a_refusal_exits_with_2_and_stores_nothing(service, arguments, code, message):
    result = cluster("in.csv", "--url", address_of(service), "--json", *arguments)
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (2, code)
    assert message in result.stderr
    assert service.get("/corpora")["items"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "out.xls"], "must end in one of .jsonl, .csv, .xlsx, .parquet"),
        (["--out", "temporary/../in.csv"], "is the file to cluster"),
        (["--out", "link.csv"], "is the file to cluster"),
        (["--out", "missing/out.csv"], "cannot be written"),
        (["--report", "report.pdf"], "must end in .html"),
        (["--param", "steps"], "NAME=VALUE"),
        (["--url", "http://127.0.0.1:port"], "--url must be like"),
        (["--url", ""], "--url must be like"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(tmp_path, monkeypatch, arguments, message):
    monkeypatch.delattr("cli.cluster_run.cluster_file")
    (tmp_path / "link.csv").symlink_to("in.csv")
    result = cluster("in.csv", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_service_that_does_not_answer_exits_with_1(monkeypatch):
    monkeypatch.setattr("shoal_client.transport._FIRST_PAUSE_SECONDS", 0)
    # Bound, so that nothing else has the port, but not listening.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = cluster("in.csv", "--url", f"127.0.0.1:{closed.getsockname()[1]}", "--json")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (1, "unreachable")


def test_help_imports_nothing_heavy():
    code = "import sys, cli.main; print({'httpx', 'numpy', 'sqlalchemy', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
