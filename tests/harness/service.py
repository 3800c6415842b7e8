"""Shoal's own processes, started as a user starts them."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.harness.servers import free_port, wait_for

SHOAL = Path(sys.executable).with_name("shoal")
_COLD = Path(__file__).with_name("cold")


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SHOAL_")}
    return inherited | {f"SHOAL_{name.upper()}": str(value) for name, value in settings.items()}


class Service:
    """`shoal serve` and, given a `broker_url`, `shoal worker`."""

    patience = 180
    warms_up = True

    def __init__(self, folder, command=SHOAL, log=2, warms_up=False, **settings):
        self.warms_up |= warms_up
        self._folder, self._command, self._log = folder, command, log
        self.settings = {"port": free_port(), "data_dir": folder / "data", "log_level": "warning", **settings}
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.settings['port']}", timeout=600, trust_env=False)
        self.api = self.celery = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        self.http.close()

    def start(self):
        """Starts whichever of the processes is not running."""
        if "broker_url" in self.settings and (self.celery is None or self.celery.poll() is not None):
            self.celery = self._spawn("worker")
        if self.api is None or self.api.poll() is not None:
            self.api = self._spawn("serve")
        wait_for(self._is_healthy, "the service")

    def stop(self):
        processes = [process for process in (self.api, self.celery) if process]
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait(60)

    @property
    def worker(self):
        """The process that claims jobs."""
        return self.celery or self.api

    def trainer(self):
        def find():
            with suppress(psutil.Error):
                return [each for each in psutil.Process(self.worker.pid).children() if each.cmdline()[-1:] == ["train"]]

        return wait_for(find, "the training process")[0]

    def get(self, path, **params):
        return checked(self.http.get(path, params=params))

    def post(self, path, body=None, **params):
        return checked(self.http.post(path, json=body, params=params))

    def submit(self, documents, **options):
        return self.post("/corpora", {"documents": documents, **options})["job"]

    def finished(self, job):
        return self.job_when(job, lambda job: job["finished_at"])

    def job_when(self, job, condition):
        def current():
            assert self.worker.poll() is None, "The worker has ended"
            now = self.get(f"/jobs/{job['id']}")
            assert condition(now) or not now["finished_at"], now
            return condition(now) and now

        return wait_for(current, "the job", self.patience)

    def succeeded(self, job):
        job = self.finished(job)
        assert job["status"] == "succeeded", job
        return job

    def train(self, documents, **options):
        return self.succeeded(self.submit(documents, **options))

    def retrain(self, corpus_id, **options):
        return self.succeeded(self.post(f"/corpora/{corpus_id}/jobs", options))

    def add(self, corpus_id, documents):
        """Returns once they are assigned."""
        added = self.post(f"/corpora/{corpus_id}/documents", {"documents": documents})
        self.succeeded(added["job"])
        return added

    def all_pages(self, path, **params):
        page = self.get(path, **params)
        rest = self.all_pages(path, **params | {"cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return page["items"] + rest

    def exported(self, **params):
        """The export's rows by id."""
        lines = self.http.get("/export", params=params).raise_for_status().content.splitlines()
        return {row["id"]: row for row in map(json.loads, lines)}

    def clear(self):
        for corpus in self.get("/corpora", limit=1000)["items"]:
            self.http.delete(f"/corpora/{corpus['id']}").raise_for_status()

    def run(self, *arguments):
        """Another command, with the service's settings."""
        command = [self._command, *arguments]
        return subprocess.run(command, env=environment(**self.settings), capture_output=True, text=True, timeout=120)

    def _spawn(self, name):
        streams = {"stdout": self._log, "stderr": self._log}
        variables = environment(**self.settings)
        if not self.warms_up:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_COLD), variables.get("PYTHONPATH")]))
        return subprocess.Popen([self._command, name], env=variables, cwd=self._folder, **streams)

    def _is_healthy(self):
        assert self.api.poll() is None, "shoal serve has ended"
        with suppress(httpx.TransportError):
            return self.http.get("/health").is_success


def checked(response):
    assert response.is_success, response.text
    return response.json()


def problem(response, status, code):
    """The problem's detail."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    body = response.json()
    assert (response.status_code, body["status"], body["code"]) == (status, status, code), body
    return body["detail"]
