"""What `shoal cluster` does. It reaches the service only through the client."""

import json
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cli.terminal import Step, Terminal
from shoal_client import Clustering, InvalidRequestError, ProblemError, Shoal, ShoalError, UnreachableError
from shoal_client.clustering import export_format
from shoal_client.files import replacing

_FAILED, _REFUSED, _INTERRUPTED = 1, 2, 130
_MAP_POINTS = 10_000


@dataclass(frozen=True)
class Order:
    file: Path
    out: Path | None = None
    report: Path | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)


class RefusedError(Exception):
    """The command line has to change."""


def run(order: Order, url: str | None, as_json: bool) -> int:
    """Returns the exit code."""
    terminal = Terminal()
    try:
        _check_outputs(order)
        with ExitStack() as stack:
            with terminal.progress() as step:
                shoal = stack.enter_context(_connected(url, order))
                result = cluster_file(shoal, order, terminal, step)
                _write_outputs(result, order, terminal, step)
            show(result, terminal, as_json)
    except KeyboardInterrupt:
        terminal.say("Cancelled.")
        return _INTERRUPTED
    except (RefusedError, ShoalError, OSError) as error:
        problem = _problem_of(error)
        terminal.fail(problem["detail"])
        if as_json:
            print(json.dumps({"error": problem}, indent=2))
        is_users = isinstance(error, RefusedError | InvalidRequestError) or problem.get("status") == 422
        return _REFUSED if is_users else _FAILED
    if url:
        terminal.say(f"The corpus stays at {shoal.url} as {result.corpus['id']}.")
    elif not (order.out or order.report or as_json):
        terminal.say("Nothing was kept. Add --out clustered.xlsx for your rows with their clusters.")
    return 0


def cluster_file(shoal: Shoal, order: Order, terminal: Terminal, step: Step) -> Clustering:
    step("reading", None)
    # The job is started apart, so that Ctrl-C during a long upload leaves none running.
    corpus = shoal.upload(order.file, train=False, **order.reading, **order.training)["corpus"]
    try:
        terminal.show_reading(corpus)
        job = shoal.create_job(corpus["id"], **order.training)
    except (ProblemError, KeyboardInterrupt):
        shoal.delete_corpus(corpus["id"])
        raise
    result = shoal.finish(job, progress=lambda job: step(job["progress"]["stage"], job["progress"]["fraction"] or None))
    for warning in result.job["warnings"]:
        terminal.warn(warning)
    return result


def show(result: Clustering, terminal: Terminal, as_json: bool = False) -> None:
    clusters, model = result.clusters(), result.service.get_model(result.model_id)
    if as_json:
        shown = {"corpus": result.corpus, "model": model, "warnings": result.warnings, "clusters": clusters}
        print(json.dumps(shown, indent=2))
    else:
        terminal.show_clusters(clusters, model, result.corpus["document_count"])


@contextmanager
def _connected(url: str | None, order: Order) -> Iterator[Shoal]:
    if url is not None:
        try:
            # An empty one, as from a variable that is not set, must not stand for the client's default.
            shoal = Shoal(url or "http://")
        except ValueError:
            raise RefusedError("--url must be like http://localhost:8000.") from None
        with shoal:
            yield shoal
        return
    from cli.private_service import private_service

    # Other users of this machine can reach loopback too.
    key = secrets.token_hex(32)
    with private_service(key, order.training.get("encoder")) as address, Shoal(address, key) as shoal:
        yield shoal


def _check_outputs(order: Order) -> None:
    """Before the wait for training, and not after it."""
    try:
        if order.out:
            export_format(order.out)
    except ValueError as error:
        raise RefusedError(f"--out: {error}") from None
    if order.report and order.report.suffix.lower() not in (".html", ".htm"):
        raise RefusedError(f"--report: {order.report.name} must end in .html.")
    for option, path in ("--out", order.out), ("--report", order.report):
        if path is None:
            continue
        try:
            if path.exists() and path.samefile(order.file):
                raise RefusedError(f"{option}: {path} is the file to cluster. Choose another name.")
            if path.exists() and not path.is_file():
                raise RefusedError(f"{option}: {path} is not an ordinary file. Choose another name.")
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise RefusedError(f"{option}: {path} cannot be written: {error.strerror}.") from None


def _write_outputs(result: Clustering, order: Order, terminal: Terminal, step: Step) -> None:
    if order.out:
        step(f"writing {order.out.name}", None)
        result.save(order.out)
        terminal.say(f"Wrote {order.out}.")
    if order.report:
        step("drawing the map", None)
        page = _report(result, terminal)
        with replacing(order.report) as file:
            file.write(page.encode())
        terminal.say(f"Wrote {order.report}.")


def _report(result: Clustering, terminal: Terminal) -> str:
    from app.page.report import render_report

    model: Any = result.service.get_model(result.model_id)
    clusters: Any = result.clusters()
    points: Any = None
    texts = {}
    if model["dimensions"]:
        points = result.service.get_map(model=result.model_id, limit=_MAP_POINTS)["items"]
        shown = {point["document_id"] for point in points}
        texts = {row["id"]: row["text"] for row in result.rows() if row["id"] in shown}
    else:
        terminal.warn(f"The report has no map, since {model['algorithm']} gives documents no vectors.")
    return render_report(result.corpus["name"], model, clusters, points, texts)


def _problem_of(error: Exception) -> dict[str, Any]:
    if isinstance(error, ProblemError):
        return dict(error.problem)
    codes = {RefusedError: "invalid_option", UnreachableError: "unreachable", OSError: "file_error"}
    code = next((code for kind, code in codes.items() if isinstance(error, kind)), "job_cancelled")
    return {"code": code, "detail": str(error)}
