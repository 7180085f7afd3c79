"""`serve` with the official TypeScript clients."""

import json
import subprocess
from functools import partial
from pathlib import Path

import pytest

from support.journeys import JOURNEYS, Observation, check_generated_schemas, check_journey
from support.processes import COMMAND

DIRECTORY = Path(__file__).with_name("mcp-clients")


@pytest.fixture(params=["sdk-1", "client-2-legacy", "client-2-modern"])
def run_calls(request):
    if not (DIRECTORY / "node_modules").is_dir():
        pytest.fail(f"The clients are not installed: run `npm ci` in {DIRECTORY}", pytrace=False)

    def run_calls(url, calls, list_each_step=True):
        script = {
            "client": request.param,
            "command": [*COMMAND, "serve", url],
            "calls": calls,
            "listEachStep": list_each_step,
        }
        process = subprocess.run(
            ["node", DIRECTORY / "run-calls.js"],
            input=json.dumps(script),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert process.returncode == 0, process.stderr[-3000:]
        return [Observation(*pair) for pair in json.loads(process.stdout)]

    return run_calls


@pytest.mark.parametrize("path", JOURNEYS)
def test_journey(run_calls, server, path):
    check_journey(run_calls, server, path)


def test_generated_schemas_never_lose_the_listing_or_a_result(run_calls, site):
    check_generated_schemas(partial(run_calls, list_each_step=False), site, call_count=300)


def test_client_survives_unusual_results(run_calls, site):
    url = site.add_page("""
        const withSchema = (a) => ({outputSchema: {type: "object", properties: {a}}});
        tool("date", () => ({a: "soon"}), withSchema({type: "string", format: "date-time"}));
        tool("huge", ({length}) => ({a: "x".repeat(length)}));
        tool("huge_typed", () => ({a: "x".repeat(6e6)}), withSchema({type: "string"}));
        tool("image", () => ({content: [{type: "image", data: "?", mimeType: "image/png"}]}));
        tool("meta", () => ({content: [{type: "text", text: "ok"}], _meta: {progressToken: {}}}));
        tool("leave", () => { location.href = "/?next"; }, withSchema({type: "string"}));""")
    expected_texts = [
        (("date", {}), '{"a":"soon"}'),
        (("huge", {"length": 6e6}), "x" * 6_000_000),
        (("huge", {"length": 11e6}), "exceeds the limit"),
        (("huge_typed", {}), "exceeds the limit"),
        (("image", {}), '"data":"?"'),
        (("meta", {}), "ok"),
        (("leave", {}), "The browser is now at"),
    ]
    observations = run_calls(url, [call for call, _ in expected_texts])
    for (call, expected_text), observation in zip(expected_texts, observations, strict=True):
        is_found = expected_text in observation.text
        assert is_found, (call, observation.text[:200])
