import os
import re
import socket

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.clients import ok

#: For each operation. Raise it for a longer hunt.
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))


@pytest.fixture
def document(app):
    return ok(app.test_client().get("/api/v1/openapi.json"))


@pytest.mark.parametrize(("path", "takes"), [("/documents", True), ("/processing/jobs", True), ("/search", False)])
def test_a_route_that_creates_lists_the_idempotency_key(document, path, takes):
    [operation] = [each["post"] for name, each in document["paths"].items() if name.removeprefix("/api/v1") == path]
    assert ("Idempotency-Key" in [each["name"] for each in operation["parameters"]]) == takes


def test_the_document_is_valid_and_describes_every_route(app, document):
    schemathesis.openapi.from_dict(document).validate()

    served = {
        (re.sub(r"<(?:[^:>]+:)?(\w+)>", r"{\1}", rule.rule.removeprefix("/api/v1")), method.lower())
        for rule in app.url_map.iter_rules()
        if rule.rule.startswith("/api/v1")
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert {(path, method) for path, methods in document["paths"].items() for method in methods} == served
    assert document["components"]["schemas"]["SourceFence"]["properties"]["content_version_ids"]["maxItems"] == 4096


def no_such_host(*_arguments, **_options):
    raise socket.gaierror(socket.EAI_NONAME, "This test reaches no host.")


def with_real_ids(body, real):
    """Or a request would be refused at the first lookup, and reach nothing else."""
    if not isinstance(body, dict):
        return body
    return {name: real.get(name) or with_real_ids(value, real) for name, value in body.items()}


def test_generated_requests_meet_no_server_error(app, admin, monkeypatch):
    note = admin.ingest("Otters swim in the river.")
    run = admin.start_run(note)
    real = {
        "document_id": note["id"],
        "content_version_id": note["content_version_id"],
        "experiment_id": run["experiment_id"],
        "run_id": run["id"],
        "vault_uid": ok(admin.get("/vault"))["vault_uid"],
        "content_version_ids": [note["content_version_id"]],
        "profile": "default",
    }
    # No worker runs from here on, and no address resolves, so a generated one is never dialled.
    monkeypatch.setattr(socket, "getaddrinfo", no_such_host)
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)
    operations = [found.ok() for found in schema.get_all_operations()]

    succeeded = set()
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
        def answers_properly(case):
            case.path_parameters = {name: real.get(name, value) for name, value in (case.path_parameters or {}).items()}
            case.body = with_real_ids(case.body, real)
            response = case.call(headers={"Authorization": f"Bearer {admin.secret}"})
            case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
            succeeded.update([case.path] if response.status_code < 300 else [])

        answers_properly()
    assert {"/runs/{run_id}", "/search", "/visibility", "/processing/plans"} <= succeeded, (
        "The requests must get past the guard."
    )
