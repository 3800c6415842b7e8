"""Generated requests, valid and not, to every route: no server error, and no answer outside the document."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.harness.corpora import subject_documents

EXAMPLES = int(os.environ.get("FUZZ_ROUNDS", "8"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
DOCUMENTS = [each | {"time": "2026-01-05", "metadata": {"product": "a"}} for each in subject_documents(12)]


@pytest.fixture(scope="module")
def service(deploy):
    # No generated name can be fetched, and no more than a few generated jobs can wait.
    with deploy(encoders="none", max_queued_jobs=20) as started:
        yield started


def real_ids(service):
    """Most generated requests are aimed at these, or they would get no further than a 404."""
    job = service.train(DOCUMENTS, k=3, algorithm="mixture")
    comparison = service.post(f"/corpora/{job['corpus_id']}/comparisons", {"algorithms": ["mixture"], "seeds": [0]})
    service.post(f"/comparisons/{comparison['id']}/cancel")
    ids = {name: job[name] for name in ("corpus_id", "model_id")} | {"job_id": job["id"], "document_id": "d1"}
    return ids | {"comparison_id": comparison["id"]}


def test_every_route_keeps_to_its_schema(service):
    base_url, ids = str(service.http.base_url), real_ids(service)
    schema = schemathesis.openapi.from_dict(service.get("/openapi.json"))
    operations = [result.ok() for result in schema.get_all_operations()]
    order = "get", "patch", "post", "delete"
    succeeded = set()
    for operation in sorted(operations, key=lambda each: (order.index(each.method.lower()), -len(each.path))):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(cases, st.integers(0, 3))
        def call(case, is_left_as_generated):
            if is_left_as_generated != 3:
                case.path_parameters = {name: ids[name] for name in case.path_parameters or {}}
                case.query = {
                    name: value for name, value in (case.query or {}).items() if name not in ("model", "corpus")
                }
                case.query |= {"corpus": ids["corpus_id"]} if "corpus" in case.operation.query else {}
            response = case.call(base_url=base_url, timeout=120)
            case.validate_response(response, checks=CHECKS)
            succeeded.update([case.operation.label] * (response.status_code < 300))

        call()
        for status in "queued", "running":
            for job in service.get("/jobs", status=status)["items"]:
                service.http.post(f"/jobs/{job['id']}/cancel")
    assert len(succeeded) > 0.6 * len(operations) > 24
