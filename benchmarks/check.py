"""The throughput and memory of `check`, and the overhead of the pytest plugin."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import psutil

from benchmarks.environment import COMMAND, SAMPLE_PATHS, run_timed
from benchmarks.measurements import MEMORY_GROWTH_TARGET, Measurement, measure_memory_mb
from benchmarks.options import Options
from webmcp_fixtures.samples import app
from webmcp_fixtures.server import Server

_CHECK = (*COMMAND, "check", "--no-sandbox", "--urls")
_BASELINE = (sys.executable, Path(__file__).with_name("baseline_check.py"))
# A development dependency brings a plugin whose import time would hide ours.
_PYTEST = (sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", "-pno:langsmith_plugin")


def run_benchmark(options: Options) -> Iterator[Measurement]:
    quick = options.quick
    with Server(app) as server, TemporaryDirectory() as name:
        directory = Path(name)
        url_count = 12 if quick else 100
        url_file = write_url_file(server, directory, url_count)
        for job_count in (4,) if quick else (1, 4, 8):
            yield _measure_throughput(url_file, url_count, job_count)
        url_count = 60 if quick else 1000
        yield from _measure_memory(write_url_file(server, directory, url_count), url_count)
        yield _measure_plugin_startup(directory, run_count=2 if quick else 15)
        yield _measure_plugin_per_test(server, directory, test_count=5 if quick else 60)


def write_url_file(server: Server, directory: Path, url_count: int) -> Path:
    """Write `url_count` distinct URLs that cycle through the sample sites."""
    paths = enumerate(islice(cycle(SAMPLE_PATHS), url_count))
    file = directory / "urls.txt"
    file.write_text("\n".join(server.get_url(f"{path}?n={index}") for index, path in paths))
    return file


def _measure_throughput(url_file: Path, url_count: int, job_count: int) -> Measurement:
    idle_seconds, idle_tool_count = _run_baseline(url_file, job_count, "networkidle")
    load_seconds, load_tool_count = _run_baseline(url_file, job_count, "load")
    seconds, report = run_timed(*_CHECK, url_file, f"--jobs={job_count}", "--json")
    tool_count = sum(len(page["tools"]) for page in json.loads(report)["pages"])
    return Measurement(
        f"`check` on {url_count} URLs, {job_count} at once, whole process",
        f"{idle_seconds / seconds:.2f} times: {seconds:.1f} s and {tool_count} tools, "
        f"against {idle_seconds:.1f} s and {idle_tool_count}; "
        f"`load` alone {load_seconds:.1f} s and {load_tool_count}",
        "at least twice the throughput of `networkidle` and `page.webmcp.tools()`",
    )


def _run_baseline(url_file: Path, job_count: int, load_state: str) -> tuple[float, int]:
    """Return the duration in seconds and the total number of tools."""
    seconds, tool_counts = run_timed(*_BASELINE, url_file, job_count, load_state)
    return seconds, sum(map(int, tool_counts.split()))


def _measure_memory(url_file: Path, url_count: int) -> Iterator[Measurement]:
    samples = []
    with psutil.Popen([*_CHECK, url_file], stdout=subprocess.PIPE, text=True) as process:
        passed_pages = (line for line in process.stdout if line.startswith("ok "))
        for passed_count, _ in enumerate(passed_pages, start=1):
            if passed_count % max(url_count // 100, 2) == 0 and passed_count < url_count:
                samples.append(measure_memory_mb(process))
    if process.returncode:
        raise RuntimeError(f"`check` exited with status {process.returncode}.")
    fifth = len(samples) // 5
    for component in samples[0]:
        series = [sample[component] for sample in samples]
        early_mb, late_mb = median(series[fifth : 2 * fifth]), median(series[-fifth:])
        yield Measurement(
            f"Memory of `check` over {url_count:,} URLs: {component}",
            f"{early_mb:.0f} MB in the second fifth of the run, {late_mb:.0f} MB in the last",
            MEMORY_GROWTH_TARGET,
        )


def _measure_plugin_startup(directory: Path, run_count: int) -> Measurement:
    (directory / "test_unrelated.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")

    def measure_pytest_ms(*arguments: str) -> float:
        return run_timed(*_PYTEST, "test_unrelated.py", *arguments, cwd=directory)[0] * 1000

    pairs = [(measure_pytest_ms(), measure_pytest_ms("-p", "no:webmcp")) for _ in range(run_count)]
    enabled_ms, disabled_ms = map(min, zip(*pairs, strict=True))
    return Measurement(
        "A pytest run that does not use the plugin",
        f"{enabled_ms:.0f} ms with it installed, {disabled_ms:.0f} ms without",
    )


def _measure_plugin_per_test(server: Server, directory: Path, test_count: int) -> Measurement:
    def measure_test_ms(fixture: str) -> float:
        (directory / "test_pages.py").write_text(
            f"import pytest\n@pytest.mark.parametrize('n', range({test_count}))\n"
            f"def test_page({fixture}, n):\n    {fixture}.goto({server.get_url('/library/')!r})\n"
        )
        run_timed(*_PYTEST, "test_pages.py", "--junitxml=times.xml", cwd=directory)
        cases = ElementTree.parse(directory / "times.xml").iter("testcase")
        return median(float(case.attrib["time"]) for case in cases) * 1000

    return Measurement(
        "One test that loads a page, with its setup and teardown",
        f"{measure_test_ms('webmcp'):.0f} ms with `webmcp.goto`, "
        f"{measure_test_ms('page'):.0f} ms with `page.goto`",
    )
