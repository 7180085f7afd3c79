import json

import pytest

from support.processes import run_cli
from support.site import Site


@pytest.fixture
def other_site():
    """A second origin."""
    with Site() as site:
        yield site


@pytest.fixture
def list_tools():
    """`list_tools(url, *options)` returns the names of the tools that the command line finds."""

    def list_tools(*arguments):
        process = run_cli(*arguments, "--json")
        assert process.returncode == 0, process.stderr
        return [tool["name"] for tool in json.loads(process.stdout)["tools"]]

    return list_tools
