import shutil
import site
import socket
import subprocess
import sys
import venv

import pytest

from tests.harness.corpora import ROOT, subject_documents
from tests.harness.service import SHOAL, Service, environment


def run(*command, **settings):
    return subprocess.run(
        command, env=environment(**settings), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
    )


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["serve", "--host", "0.0.0.0"], {}, "Set SHOAL_API_KEY"),
        (["serve", "--host", ""], {"api_key": ""}, "Set SHOAL_API_KEY"),
        (["serve"], {"database_url": "mysql://shoal:secret@127.0.0.1/x"}, "SHOAL_DATABASE_URL"),
        (["serve"], {"database_url": "postgresql://shoal:secret@127.0.0.1:port/x"}, "SHOAL_DATABASE_URL"),
        (["worker"], {}, "Set SHOAL_BROKER_URL"),
    ],
)
def test_a_wrong_start_says_why(tmp_path, arguments, settings, message):
    result = run(SHOAL, *arguments, data_dir=tmp_path, **settings)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert "secret" not in result.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}" in run(SHOAL, "serve", data_dir=tmp_path, port=port).stderr


def test_the_api_and_the_workers_parent_import_no_training_library():
    code = "import sys, cli.service, worker.celery_worker; print({'torch', 'numba', 'sklearn'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"


def test_the_demo_prints_named_clusters_and_ignores_the_users_database():
    result = run(ROOT / "run", "demo", database_url="sqlite:////nowhere/shoal.db")
    assert result.returncode == 0, result.stderr
    assert "http://127.0.0.1:" in result.stdout
    assert "password" in result.stdout


def test_installed_from_a_git_url_it_runs_the_main_job_outside_the_checkout(tmp_path):
    """pip builds a wheel on the way. The libraries are borrowed from this environment, to save minutes."""
    source, target, elsewhere = tmp_path / "source", tmp_path / "venv", tmp_path / "elsewhere"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "all"]:
        assert run(*git, *step).returncode == 0
    venv.create(target)
    [packages] = target.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = "--no-deps", "--no-build-isolation", "--ignore-installed"
    installed = run(target / "bin/python", "-m", "pip", "install", *options, f"git+{source.as_uri()}")
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(source)
    assert (packages / "migrations/versions").is_dir()
    assert (packages / "shoal_client/py.typed").is_file()

    # A user's working folder may well have packages with the same names as Shoal's.
    (elsewhere / "models").mkdir(parents=True)
    (elsewhere / "models/__init__.py").write_text("raise SystemExit('the wrong models')")
    with Service(elsewhere, command=target / "bin/shoal") as service:
        service.train(subject_documents(30), k=3, encoder="none")
        assert [cluster["size"] for cluster in service.get("/clusters")["items"]] == [10, 10, 10]
    assert not (elsewhere / "data").stat().st_mode & 0o077
