"""Runs the pages' examples as they are written, but for the service's address."""

import os
import re
import shutil
import subprocess
from itertools import groupby

import openpyxl
import pytest

from tests.conftest import require
from tests.harness.corpora import ROOT
from tests.harness.embedded import address_of, embedded_only
from tests.harness.service import SHOAL, environment

pytestmark = embedded_only
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_START = """set -Eeuo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
"""
# tests/cli has the demo, the service is already up, and this is the test.
_RUN = """#!/bin/sh
case $1 in demo | serve | test) ;; *) exec shoal "$@" ;; esac
"""
# A generated client that cannot read a part of an answer hands it over as a dictionary, without a word.
_MORE_CALLS = """
```python
from shoal_api.api.corpora import add_documents
from shoal_api.api.models import get_model
from shoal_api.api.results import get_trends, list_documents, predict
from shoal_api.models import AdditionJson, Document, PredictRequest

assert get_model.sync(job.model_id, client=client).options.k == 8
assert get_trends.sync(client=client).interval == "week"
assert list_documents.sync(client=client, limit=1).items[0].metadata["product"] == "Online shop"
assert predict.sync(client=client, body=PredictRequest(["My parcel is late"])).items[0].name
addition = AdditionJson(["My parcel is late", Document("Wrong invoice", id=7)])
assert add_documents.sync(job.corpus_id, client=client, body=addition).job.kind == "assign"
```
"""
_CLIENT_SECTIONS = "Install", "Use", "Generate a Python client", "Generate a TypeScript client"


def sections_of(page):
    parts = re.split(r"^## (.+)$", (ROOT / page).read_text(), flags=re.MULTILINE)
    return dict(zip(["", *parts[1::2]], parts[::2], strict=True))


def script_of(markdown):
    """One shell session. Python blocks in a row are one program, and TypeScript is saved as its first line says."""
    script = _START
    for language, blocks in groupby(_BLOCK.findall(markdown), lambda block: block[0]):
        code = "".join(block[1] for block in blocks)
        assert language in ("sh", "python", "ts", "text", "json"), f"No way to run a block of {language!r}"
        if language == "sh":
            script += code
        elif language == "python":
            script += f"python - <<'EXAMPLE'\n{code}EXAMPLE\n"
        elif language == "ts":
            script += f"cat >{code.split()[1]} <<'EXAMPLE'\n{code}EXAMPLE\n"
    return script


@pytest.fixture
def run(service, tmp_path):
    """Runs examples in a stand-in for the project's folder, and returns what they printed."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "client", tmp_path / "client")
    (tmp_path / "run").write_text(_RUN)
    (tmp_path / "run").chmod(0o755)
    (tmp_path / ".curlrc").write_text("fail-with-body\nshow-error\n")
    address = address_of(service)

    def run_examples(markdown, *programs, **variables):
        for program in programs:
            require(shutil.which(program), program)
        script = re.sub(r"(localhost|127\.0\.0\.1):8000", address.removeprefix("http://"), script_of(markdown))
        variables |= {"PATH": f"{SHOAL.parent}{os.pathsep}{os.environ['PATH']}", "CURL_HOME": str(tmp_path)}
        variables |= {"no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}", "PIP_COMPILE": "0"}
        options = {"cwd": tmp_path, "env": environment(url=address) | variables, "stdin": subprocess.DEVNULL}
        result = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=900, **options)
        printed = result.stdout + result.stderr
        require(not re.search("Failed: (pip|npm) install", printed), f"A package registry ({result.stderr})")
        assert result.returncode == 0, printed
        return printed

    return run_examples


def rows_in(workbook):
    return list(openpyxl.load_workbook(workbook).active.values)


def test_the_readme(run, tmp_path):
    printed = run((ROOT / "README.md").read_text(), "curl", "jq")
    assert "password" in printed
    assert "shape: (300, 3)" in printed
    assert len(rows_in(tmp_path / "clustered.xlsx")) == len((tmp_path / "clustered.csv").read_bytes().split(b"\r\nT-"))


def test_the_guide(run, tmp_path):
    printed = run((ROOT / "docs/guide.md").read_text(), "curl", "jq")
    assert '"name": "Billing"' in printed, "The added ticket lands in the named cluster"
    assert re.search(r'"new": \[\s*{\s*"name": "[^"]*battery', printed), "The new subject is found"
    kept = re.search(r'"kept": \[[^]]*]', printed)[0]
    assert '"Billing"' in kept
    assert '"Accounts"' in kept
    assert len(rows_in(tmp_path / "by-body.xlsx")) == 1 + 300
    assert len(rows_in(tmp_path / "clustered.xlsx")) == 1 + 313
    assert "T-2001" in (tmp_path / "billing.csv").read_text()


def test_the_client_installed_alone(run, tmp_path):
    printed = run(sections_of("docs/client.md")["Install"], PYTHONPATH="")
    late, lost, wrong, double = re.findall(r"^(\d) ", printed, re.MULTILINE)
    assert late == lost != wrong == double
    installed = {path.name for path in tmp_path.glob("client-venv/lib/*/site-packages/*")}
    assert "shoal_client" in installed
    assert installed.isdisjoint({"app", "numpy", "pydantic", "torch"})


def test_the_clients_page(run, tmp_path):
    sections = sections_of("docs/client.md")
    assert tuple(name for name, text in sections.items() if _BLOCK.search(text)) == _CLIENT_SECTIONS, "Each has a test"
    printed = run(sections["Use"])
    assert "\nBilling\n" in printed
    assert "\nT-2001 " in printed
    assert "\nk_too_large " in printed
    assert (tmp_path / "embeddings.parquet").read_bytes().startswith(b"PAR1")


def test_a_client_made_by_openapi_python_client(run, tmp_path):
    printed = run(sections_of("docs/client.md")["Generate a Python client"] + _MORE_CALLS, PYTHONPATH="")
    assert sum(map(int, re.findall(r"^(\d+) ", printed, re.MULTILINE))) == 300
    assert len(rows_in(tmp_path / "generated.xlsx")) == 1 + 300


def test_a_client_made_by_openapi_typescript(run):
    printed = run(sections_of("docs/client.md")["Generate a TypeScript client"], "node", "npm")
    assert not re.search("⚠|warn", printed, re.IGNORECASE), printed
    assert re.findall(r"^(\d+) ", printed, re.MULTILINE) == ["2", "2"]
