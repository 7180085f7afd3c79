import json
from typing import NamedTuple

import pytest

from support.processes import run_cli

# `reader("a", execute, properties)` registers a read-only tool that requires all its properties.
READER = """const reader = (name, execute, properties = {}, overrides = {}) => tool(name, execute, {
  description: `Returns the data of ${name}.`,
  annotations: {readOnlyHint: true},
  inputSchema: {type: 'object', properties, required: Object.keys(properties)},
  ...overrides});
const post = (url, body) => fetch(url, {method: 'POST', body});"""


class AuditResult(NamedTuple):
    exit_code: int
    findings: list
    pages: list

    def get_codes(self, *levels):
        """Return the set of (tool, code), for the findings that have one of `levels`."""
        return {
            (finding["tool"], finding["code"])
            for finding in self.findings
            if not levels or finding["level"] in levels
        }

    def get_finding(self, tool, code):
        [finding] = (item for item in self.findings if (item["tool"], item["code"]) == (tool, code))
        return finding


@pytest.fixture
def run_audit(tmp_path):
    """`run_audit(*arguments)` runs the command with `--json` in the test's directory."""

    def run_audit(*arguments):
        process = run_cli("audit", *arguments, "--json", cwd=tmp_path)
        assert process.stderr == ""
        report = json.loads(process.stdout)
        assert report["formatVersion"] == 1
        return AuditResult(process.returncode, report["findings"], report["pages"])

    return run_audit


@pytest.fixture
def serve_tools(site):
    """`serve_tools(script)` serves a page whose script can use `reader` and `post`."""
    return lambda script, **options: site.add_page(READER + script, **options)


@pytest.fixture
def get_writes(site):
    """`get_writes()` returns the paths of the requests other than GET that `site` has received."""
    return lambda: [request.path for request in site.requests if request.method != "GET"]
