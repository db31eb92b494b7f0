"""Requests that schemathesis makes from the OpenAPI document, valid and not."""

import os

import pytest
import schemathesis
from hypothesis import Phase, given, settings, strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from reciproca.api.limits import Rate, Rates

EXAMPLES = int(os.environ.get("API_EXAMPLES", "6"))
KNOWN = {"id": "researcher-001", "peer": "researcher-002", "to": "researcher-003"}


@pytest.mark.parametrize("role", ["member", "operator"])
def test_no_request_causes_a_server_error(serve, generated, role):
    site = serve(allow_cypher=True, rates=Rates(*[Rate(10**6, 10**6)] * 4))
    site.operator.ok("PUT", f"/questions/{KNOWN['id']}", {"title": "A stored question"})
    token = (site.operator if role == "operator" else site.member(KNOWN["id"])).token
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", site.app)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 40
    for operation in operations:
        if role == "operator" or operation.definition.raw["x-audience"] == "member":
            fuzz(operation, token)
    assert 'route="read_session",status="200"' in site.operator("GET", "/metrics").text  # the token got in


def fuzz(operation, token):
    cases = strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, strategies.integers(0, 3))
    def call(case, choice):
        # Random ids name nobody, and would never get past the lookup.
        for part in (case.path_parameters, case.query, case.body) if choice else ():
            if isinstance(part, dict):
                part.update({name: value for name, value in KNOWN.items() if name in part})
        checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
        case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=checks)

    call()
