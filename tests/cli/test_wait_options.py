"""`--fast-forward`, `--ignore-url` and `--verbose`."""

import json

import pytest

from support.processes import run_cli

LATE_TIMER = "tool('early'); setTimeout(() => tool('late'), 9000)"


@pytest.mark.parametrize(
    ("arguments", "is_fast_forwarded"),
    [
        ("{url}", True),
        ("{url} --fast-forward=0", False),
        ("{url} --heuristic=load", False),
        ("{url} --report=timeline.html", False),
        ("{url} --report=timeline.html --fast-forward=10000", True),
        ("call {url} early", False),
        ("call {url} early --fast-forward=10000", True),
    ],
)
def test_fast_forward_default_depends_on_the_command(site, tmp_path, arguments, is_fast_forwarded):
    result = run_cli(
        *arguments.format(url=site.add_page(LATE_TIMER)).split(), "--json", cwd=tmp_path
    )
    output = json.loads(result.stdout)
    snapshot = output[0]["snapshot"] if arguments.startswith("call") else output
    assert ("late" in [tool["name"] for tool in snapshot["tools"]]) == is_fast_forwarded


def test_ignore_url_skips_each_matching_request(site):
    site.add_gate("/slow")
    site.add_gate("/slow.js")
    url = site.add_page("tool('a'); import('/slow.js'); await fetch('/slow'); tool('b')")
    assert run_cli(url, "--timeout=2000", "--ignore-url=*.js").returncode == 4
    assert run_cli(url, "--ignore-url=*.js", "--ignore-url=*/slow").returncode == 0


@pytest.mark.parametrize(("options", "ignored_count"), [((), 0), (("--verbose",), 1)])
def test_only_pending_work_is_listed_without_verbose(site, options, ignored_count):
    url = site.add_page(f"{LATE_TIMER}; setTimeout(() => {{}}, 9e6)")
    output = run_cli(url, "--fast-forward=0", *options).stdout
    assert (output.count("pending: "), output.count("ignored: ")) == (1, ignored_count)
