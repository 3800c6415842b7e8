"""Large synthetic corpora from upload to export, beside scikit-learn; and what a second worker adds."""

import argparse
import json
import random
import subprocess
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import psycopg

from benchmarks.libraries import run_library
from benchmarks.measures import Run, measured, timed
from benchmarks.service import warm_service
from benchmarks.tickets import spliced
from tests.harness.corpora import LABELLED, read_labelled
from tests.harness.service import SHOAL, Service, checked, environment

_K = 10
_JOBS, _DOCUMENTS_PER_JOB = 8, 20_000


def corpus_file(size: int) -> Path:
    """Kept in the temporary folder for the next run."""
    path = Path(tempfile.gettempdir()) / f"shoal-synthetic-{size}.jsonl"
    if not path.exists():
        with (unfinished := path.with_suffix(".part")).open("w") as file:
            documents = spliced(read_labelled(LABELLED / "reddit.jsonl.xz"), size)
            file.writelines(json.dumps(document) + "\n" for document in documents)
        unfinished.rename(path)
    return path


def journey(service: Service, size: int) -> dict[str, str]:
    path, draw = corpus_file(size), random.Random(0)
    with measured(lambda: [psutil.Process(service.api.pid)]) as api:
        with measured(lambda: [service.trainer()]) as training:
            upload_seconds, job = timed(lambda: _upload(service, path, k=_K)["job"])
            job, scratch = _scratch_until_done(service, job)
        metrics = service.get(f"/models/{job['model_id']}")["metrics"]
        figures = _summary(training, metrics) | {"Of that, the upload": f"{upload_seconds:.1f} s"}
        figures["Encoder"] = job["options"]["encoder"]
        figures["Database; temporary files"] = f"{_database_bytes(service) / 1e6:,.0f}; {scratch / 1e6:,.0f} MB"
        # The training process is replaced after a large job, and its start would be timed too.
        service.train([{"text": text} for text in ("one thing", "another")], k=1, encoder="none")
        corpus = {"corpus": job["corpus_id"]}
        for route in "/clusters/{doc}", "/similar/{doc}":
            paths = [route.format(doc=draw.randrange(size)) for _ in range(51)]
            times = [1000 * timed(lambda path=path: service.get(path, **corpus))[0] for path in paths]
            figures[f"`GET {route}`: first, median"] = f"{times[0]:,.0f}, {median(times):.1f} ms"
        export_seconds, rows = timed(lambda: _exported_rows(service, corpus))
    if rows != size:
        raise SystemExit(f"The export has {rows} rows of {size}.")
    return figures | {"Export as CSV": f"{export_seconds:.1f} s", "API's peak": f"{api.peak_bytes / 1e6:,.0f} MB"}


def scikit_learn(size: int) -> dict[str, str]:
    (run,) = run_library("scikit-learn", corpus_file(size), range(1))
    return _summary(run, run.scores)


def two_workers() -> None:
    print("| Workers | Jobs | Seconds | Most running at once |\n|---|---|---|---|")
    with warm_service(with_celery=True) as service:
        corpus_id = _upload(service, corpus_file(_DOCUMENTS_PER_JOB), train=False)["corpus"]["id"]
        _run_jobs(service, corpus_id, workers=1)
        with subprocess.Popen([SHOAL, "worker"], env=environment(**service.settings)) as second:
            try:
                _run_jobs(service, corpus_id, workers=2)
            finally:
                second.terminate()


def _run_jobs(service: Service, corpus_id: str, workers: int) -> None:
    def run(count: int) -> list[Any]:
        options = {"k": _K, "encoder": "none", "start": "fresh"}
        jobs = [service.post(f"/corpora/{corpus_id}/jobs", options | {"seed": seed}) for seed in range(count)]
        return [service.succeeded(job) for job in jobs]

    run(_JOBS)  # Until each worker has loaded its libraries.
    seconds, jobs = timed(lambda: run(_JOBS))
    spans = [[datetime.fromisoformat(job[name]) for name in ("started_at", "finished_at")] for job in jobs]
    at_once = max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)
    print(f"| {workers} | {_JOBS} | {seconds:.1f} | {at_once} |", flush=True)


def _scratch_until_done(service: Service, job: Any) -> tuple[Any, int]:
    """The job that has succeeded, and the most that its process had in files without a name. Linux only."""
    descriptors, sizes = Path(f"/proc/{service.trainer().pid}/fd"), [0]

    def is_done(job: Any) -> bool:
        with suppress(OSError):
            files = [each.stat() for each in descriptors.iterdir()]
            sizes.append(sum(file.st_size for file in files if not file.st_nlink))
        return bool(job["finished_at"])

    return service.succeeded(service.job_when(job, is_done)), max(sizes)


def _database_bytes(service: Service) -> int:
    if url := service.settings.get("database_url"):
        with psycopg.connect(url) as connection:
            return connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]
    return sum(file.stat().st_size for file in service.settings["data_dir"].glob("shoal.db*"))


def _summary(run: Run, scores: dict[str, float]) -> dict[str, str]:
    return {
        "Time": f"{run.seconds:.1f} s",
        "ACC / NMI": f"{scores['acc']:.3f} / {scores['nmi']:.3f}",
        "Training's peak": f"{run.peak_bytes / 1e6:,.0f} MB",
    }


def _upload(service: Service, path: Path, **options: Any) -> Any:
    with path.open("rb") as file:
        return checked(service.http.post("/corpora", files={"file": file}, data=options))


def _exported_rows(service: Service, corpus: dict[str, str]) -> int:
    """A synthetic text has no line break."""
    with service.http.stream("GET", "/export", params=corpus | {"format": "csv"}) as export:
        return sum(chunk.count(b"\n") for chunk in export.raise_for_status().iter_bytes()) - 1


def main() -> None:
    systems = "embedded", "celery", "scikit-learn"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*systems, "workers"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[146_000, 1_460_000])
    arguments, columns = parser.parse_args(), {}
    for system in (each for each in systems if each in arguments.parts):
        for size in arguments.sizes:
            if system == "scikit-learn":
                columns[f"{system}, {size:,}"] = scikit_learn(size)
                continue
            with warm_service(system == "celery") as service:
                columns[f"{system}, {size:,}"] = journey(service, size)
    if columns:
        print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns.values())} |", flush=True)
    if "workers" in arguments.parts:
        two_workers()


if __name__ == "__main__":
    main()
