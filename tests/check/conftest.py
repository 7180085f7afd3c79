import json
from typing import NamedTuple

import pytest

from support.processes import run_cli


class CheckResult(NamedTuple):
    exit_code: int
    pages: list

    def get_messages(self, page_index=0):
        """The messages of one page's findings, by code."""
        findings = self.pages[page_index]["findings"]
        return {finding["code"]: finding["message"] for finding in findings}

    @property
    def codes(self):
        return [[finding["code"] for finding in page["findings"]] for page in self.pages]


@pytest.fixture
def run_check(tmp_path):
    """`run_check(*arguments)` runs the command with `--json` in the test's directory."""

    def run_check(*arguments):
        process = run_cli("check", *arguments, "--json", cwd=tmp_path)
        assert process.stderr == ""
        return CheckResult(process.returncode, json.loads(process.stdout)["pages"])

    return run_check
