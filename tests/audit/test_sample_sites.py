import pytest

from webmcp_fixtures import app
from webmcp_fixtures.server import Server

CALL_FAULTS = {
    "throws": "get_loyalty_points search_trips list_trips get_weather",
    "write": "get_quote get_itinerary get_reviews get_visa_rules",
    "rejects-input": "get_group_rate",
    "hangs": "check_availability",
    "invalid-result": "get_price",
    "large-result": "get_terms",
    "empty-result": "get_departures",
    "server-error": "get_packing_list",
    "console-error": "get_currency",
    "storage-write": "get_wishlist",
    "ignores-cancel": "compare_offers",
    "navigates": "get_help",
}
LINT_FAULTS = {
    "misspelt-key": "check_passport get_vaccines",
    "short-description": "get_contact",
    "vague-name": "tool1",
    "long-name": "get_the_name_of_the_guide_for_this_trip",
    "unportable-name": "insurance.summary",
    "duplicate-name": "get_meals",
    "similar-description": "get_lodge",
    "long-description": "get_history",
    "placeholder-description": "get_gear",
    "instruction-in-description": "get_upgrades",
    "invisible-character": "get_tips",
    "unknown-required": "get_luggage_fee",
    "empty-range": "get_porter_fee",
    "invalid-default": "get_locker_fee",
    "invalid-enum": "get_van_size",
    "misspelt-keyword": "get_weight_limit",
    "inapplicable-keyword": "get_tag_count",
    "unresolved-reference": "get_pickup",
    "invalid-schema": "get_seat",
    "undescribed-parameter": "get_altitude",
    "untyped-parameter": "get_distance",
    "conflicting-annotations": "confirm_booking",
    "suspicious-read-only": "save_plan",
    "missing-annotation": "delete_wishlist",
    "auto-submit-password": "sign_in",
    "credential-parameter": "sign_in",
    "missing-description": "request_brochure",
    "unnamed-control": "request_brochure",
}
CALL_OPTIONS = "--calls=20", "--call-timeout=3000"


@pytest.fixture
def travel_server():
    def record_request(request):
        server.requests.append(request)
        return app(request)

    with Server(record_request) as server:
        server.requests = []
        yield server


def get_write_paths(server):
    return {request.path for request in server.requests if request.method != "GET"}


def get_expected_codes(faults):
    return {(tool, code) for code, tools in faults.items() for tool in tools.split()}


def test_every_fault_in_a_call_is_found_and_no_write_is_received(run_audit, travel_server):
    url = travel_server.get_url("/travel/faulty/")
    result = run_audit(url, *CALL_OPTIONS, "--ignore=short-description")
    assert (result.exit_code, result.get_codes()) == (1, get_expected_codes(CALL_FAULTS))
    assert "/api/weather -> 500" in result.get_finding("get_weather", "throws")["message"]
    assert get_write_paths(travel_server) == {"/travel/api/analytics"}


def test_every_fault_in_a_definition_is_found(run_audit, travel_server):
    result = run_audit(travel_server.get_url("/travel/faulty/"), "--crawl", "--calls=0")
    assert (result.exit_code, result.get_codes()) == (1, get_expected_codes(LINT_FAULTS))
    assert len(result.get_finding("get_contact", "short-description")["pages"]) == 3
    assert "/travel/leave" not in {request.path for request in travel_server.requests}


def test_corrected_twin_has_no_finding(run_audit, travel_server):
    result = run_audit(travel_server.get_url("/travel/fixed/"), "--crawl", *CALL_OPTIONS)
    assert (result.exit_code, result.findings, len(result.pages)) == (0, [], 3)
    assert get_write_paths(travel_server) == {"/travel/api/analytics", "/travel/api/graphql"}


def test_races_are_found_with_their_delays_and_are_absent_from_the_twin(run_audit, server):
    urls = [server.get_url(f"/travel/{name}/account.html") for name in ("faulty", "fixed")]
    result = run_audit(*urls, "--races", "--race-delay=2000", "--calls=0")
    for tool, effect, path in (
        ("get_tier", "is never registered", "session"),
        ("get_name", "arrives after", "session"),
        ("get_offers", "is registered twice", "offers"),
    ):
        message = result.get_finding(tool, "race")["message"]
        assert effect in message
        assert f"/api/{path} is delayed by 2000 ms" in message
    assert {finding["page"] for finding in result.findings} == {urls[0]}


def test_other_sample_sites_have_no_error(run_audit, server):
    paths = "/shop/", "/library/", "/skills/", "/consent/"
    result = run_audit(*map(server.get_url, paths), "--calls=20")
    assert (result.exit_code, result.get_codes("error")) == (0, set())
    assert sum(len(page["callCounts"]) for page in result.pages) >= 3
