"""The compose file's own commands, variables and health checks, run as local processes."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from tests.conftest import require
from tests.harness.corpora import ROOT, subject_documents
from tests.harness.servers import free_port, wait_for
from tests.harness.service import SHOAL, checked, environment, problem

SECRETS = {"SHOAL_API_KEY": "a key of one's own", "POSTGRES_PASSWORD": "p@ss:w/rd"}
DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def configure():
    plugin = shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    require(plugin or shutil.which("docker-compose"), "Docker Compose")
    command = [*(["docker", "compose"] if plugin else ["docker-compose"]), "--env-file", os.devnull, "--profile", "gpu"]
    return lambda given: subprocess.run(
        [*command, "config", "--format", "json"], env=environment() | given, cwd=ROOT, capture_output=True, text=True
    )


def instruction(name):
    return json.loads(re.search(rf"^{name} [^\[]*(\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


def test_it_has_no_default_secret_and_publishes_only_the_api(configure):
    for missing in SECRETS:
        assert missing in configure(SECRETS | {missing: ""}).stderr
    services = json.loads(configure(SECRETS).stdout)["services"]
    published = {
        name: [port["host_ip"] for port in each["ports"]] for name, each in services.items() if "ports" in each
    }
    assert published == {"api": ["127.0.0.1"]}
    assert re.findall("^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001"]


def test_its_commands_run_the_main_job(configure, postgres, start_redis, tmp_path):
    services, port = json.loads(configure(SECRETS).stdout)["services"], free_port()
    assert instruction("ENTRYPOINT") == ["shoal"]
    with ExitStack() as stack:
        places = {
            "postgresql://shoal@postgres/shoal": postgres.new_database(),
            "redis://redis:6379/0": stack.enter_context(start_redis()),
        }

        def variables(name):
            given = {key: places.get(value, value) for key, value in services[name]["environment"].items()}
            # Each container would have its own ports.
            return environment(port=port if name == "api" else free_port()) | given

        def is_healthy(name):
            return not subprocess.run([SHOAL, *instruction("HEALTHCHECK")[1:]], env=variables(name)).returncode

        assert not is_healthy("api")
        for name in "api", "worker", "gpu-worker":
            process = stack.enter_context(
                subprocess.Popen([SHOAL, *services[name]["command"]], env=variables(name), cwd=tmp_path)
            )
            stack.callback(process.terminate)
        wait_for(lambda: is_healthy("worker"), "the worker")
        http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False))
        wait_for(lambda: _workers(http) == {"cpu": 1, "gpu": 2}, "both workers")
        assert is_healthy("api")

        problem(http.get("/corpora"), 401, "unauthorized")
        http.headers["Authorization"] = f"Bearer {SECRETS['SHOAL_API_KEY']}"
        job = checked(http.post("/corpora", json={"documents": subject_documents(30), "k": 3, "encoder": "none"}))[
            "job"
        ]
        wait_for(lambda: checked(http.get(f"/jobs/{job['id']}"))["finished_at"], "the job")
        assert [cluster["size"] for cluster in checked(http.get("/clusters"))["items"]] == [10, 10, 10]


def _workers(http):
    try:
        return http.get("/health").json().get("workers")
    except httpx.TransportError:
        return None
