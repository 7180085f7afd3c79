"""Runs the examples of each documentation page in order, in an empty directory."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```$", re.M | re.S)
# The other commands install the product, or run these tests and the benchmarks.
COMMAND = re.compile(r"^(?:webmcp-observe|pytest) .*", re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, server, tmp_path):
    host = server.get_url().split("/")[2]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    commands = []
    for language, code in BLOCK.findall(page.read_text().replace("localhost:3000", host)):
        if language == "sh":
            commands += (["sh", "-c", line] for line in COMMAND.findall(code))
        elif file := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / file[1]).write_text(code)
        else:
            commands.append([sys.executable, "-c", code])
    assert commands
    for command in commands:
        process = subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, "PATH": path, "LANGSMITH_TRACING_V2": "false"},
            capture_output=True,
            timeout=120,
        )
        assert process.returncode == 0, (command, process.stdout, process.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
