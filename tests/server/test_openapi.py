"""After a deliberate change to the API, run this file with UPDATE_SNAPSHOTS=1."""

import json
import os
from pathlib import Path

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from sayso.server import create_app
from tests.server.support import BACKEND, TOKEN, as_browser

SNAPSHOT = Path(__file__).with_name("openapi.json")


def test_the_document_is_as_it_was_released(sayso):
    document = create_app(sayso).openapi()
    del document["info"]["version"]
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(json.dumps(document, indent=1, sort_keys=True) + "\n")
    assert document == json.loads(SNAPSHOT.read_text())


@pytest.mark.parametrize("caller", ["backend", "browser"])
def test_generated_requests_get_no_5xx_and_answers_that_fit_the_document(
    sayso, session, run_app, caller
):
    session.feedback.put("a2", "positive", note="Good.")
    headers = BACKEND if caller == "backend" else as_browser(session)
    url = run_app(create_app(sayso, token=TOKEN))
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json", timeout=120)
    operations = [result.ok() for result in schema.get_all_operations()]
    # Deleting comes last, so that the other operations find the session.
    operations.sort(key=lambda operation: operation.label == "DELETE /api/sessions/{sessionId}")
    checks.load_all_checks()
    wanted = checks.CHECKS.get_by_names(
        [
            "not_a_server_error",
            "status_code_conformance",
            "content_type_conformance",
            "response_schema_conformance",
        ]
    )
    succeeded = set()

    def try_out(operation):
        modes = GenerationMode if operation.path_parameters else [GenerationMode.POSITIVE]
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])

        @settings(max_examples=int(os.environ.get("API_EXAMPLES", 20)))
        @given(cases, st.sampled_from([True, True, False]))
        def check(case, aims_at_the_session):
            if aims_at_the_session and case.path_parameters:
                real = {"sessionId": "s1", "messageId": "a1", "seq": 8, "name": "ann"}
                case.path_parameters = {name: real[name] for name in case.path_parameters}
            if case.call_and_validate(headers=headers, checks=wanted).status_code < 300:
                succeeded.add(operation.label)

        check()

    tried = [o for o in operations if caller == "backend" or o.tags == ["browser"]]
    for operation in tried:
        try_out(operation)
    assert len(succeeded) > len(tried) * 0.7
