"""The OpenAPI document, and the client that is written from it."""

import json
import re
import subprocess
import tomllib

import jsonschema_rs
import pytest

import generate
from app.openapi_examples import EXAMPLES
from app.openapi_texts import NOTES, SUMMARIES
from app.submission import AdditionJson, CorpusJson, RetrainingOptions
from tests.harness.corpora import ROOT
from tests.harness.service import SHOAL


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openapi")
    printed = subprocess.check_output([SHOAL, "openapi"], cwd=folder, timeout=120)
    assert not list(folder.iterdir())
    return json.loads(printed)


def operations_of(document):
    return {each["operationId"]: each for methods in document["paths"].values() for each in methods.values()}


def test_the_client_is_in_step_with_the_document(document):
    stale = [file.name for file, source in generate.modules(document).items() if file.read_text("utf-8") != source]
    assert not stale, "Run `.venv/bin/python client/generate.py`, and commit what it writes."


def test_the_client_has_the_services_version():
    own, services = (tomllib.loads((folder / "pyproject.toml").read_text()) for folder in (ROOT / "client", ROOT))
    assert own["project"]["version"] == services["project"]["version"]


def test_every_operation_and_tag_is_described(document):
    operations = operations_of(document)
    assert [name for name, each in operations.items() if not each["description"]] == [], "Give the route a docstring."
    assert {*SUMMARIES, *NOTES} <= operations.keys()
    assert len({each["summary"] for each in operations.values()}) == len(operations)
    assert {tag for each in operations.values() for tag in each["tags"]} == {tag["name"] for tag in document["tags"]}


def test_schemas_have_short_plain_names(document):
    assert [name for name in document["components"]["schemas"] if not re.fullmatch("[A-Z][A-Za-z]{2,23}", name)] == []


def test_every_example_is_valid(document):
    schemas = document["components"]["schemas"]
    assert all(schemas[name]["examples"] == [example] for name, example in EXAMPLES.items())
    for name, schema in schemas.items():
        for part in schema, *schema["properties"].values():
            for example in part.get("examples", []):
                jsonschema_rs.validate(part | {"components": document["components"]}, example, validate_formats=True)
                assert part is not schema or example.keys() <= schema["properties"].keys(), name


@pytest.mark.parametrize("body", [CorpusJson, AdditionJson, RetrainingOptions])
def test_examples_pass_the_checks_that_no_schema_shows(body):
    assert body.model_validate(EXAMPLES[body.__name__]).model_fields_set >= EXAMPLES[body.__name__].keys()


def test_every_json_body_has_an_example(document):
    bodies = [each.get("requestBody", {}).get("content", {}) for each in operations_of(document).values()]
    names = set(re.findall(r"schemas/(\w+)", json.dumps([body.get("application/json") for body in bodies])))
    assert names <= EXAMPLES.keys()
