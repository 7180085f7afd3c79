from xml.etree import ElementTree

import pytest

from support.processes import run_cli


def test_junit_has_one_case_per_page_and_escapes_page_text(site, tmp_path):
    hostile_text = r"'[red]</failure>]]> \x1b[2J \0 \uffff 日本語'"
    urls = (
        site.add_page("tool('a')"),
        site.add_page(f"throw {hostile_text}", path="/bad"),
        site.get_url("/missing"),
    )
    process = run_cli("check", *urls, "--junit=reports/junit.xml", "--record-values", cwd=tmp_path)
    suite = ElementTree.parse(tmp_path / "reports/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case.get("name") for case in suite] == list(urls)
    assert [[child.tag for child in case] for case in suite] == [
        [],
        ["failure", "system-out"],
        ["error"],
    ]
    for text in suite[1].findtext("system-out"), process.stdout:
        assert r"[red]</failure>]]> \x1b[2J \x00" in text
        assert "日本語" in text


def test_no_output_contains_a_secret(site, tmp_path):
    site.add_page("tool('a')", path="/good")
    site.add_page("tool('a'); tool('a'); throw new Error(`Lost ${location.href}`)", path="/bad")
    base = site.get_url().replace("://", "://ada:secret@")
    options = f"--base-url={base}", "--header=X-Key: secret", "--baseline=tools.json"
    good = "/good?token=secret", "/good?token=secret2#id=secret"
    written = run_cli("check", *good, *options, "--update", "--json", cwd=tmp_path)
    bad = "/bad?token=secret", "/missing?token=secret"
    failed = run_cli("check", *good, *bad, *options, "--junit=junit.xml", cwd=tmp_path)

    assert (written.returncode, failed.returncode) == (0, 1)
    assert "registration-rejected" in failed.stdout
    files = [(tmp_path / name).read_text() for name in ("tools.json", "junit.xml")]
    assert files[0].count("/good?token=~") == 2
    assert "secret" not in "".join([*files, written.stdout, failed.stdout, failed.stderr])


def test_pages_run_concurrently_with_separate_storage(run_check, site):
    first, second = site.add_gate("/first.js"), site.add_gate("/second.js")
    # Each page's script is served only once the other page has asked for its own.
    site.route("/first.js", lambda request: second.open() or first(request))
    site.route("/second.js", lambda request: first.open() or second(request))
    script = "tool(`visit_${localStorage.visits = +(localStorage.visits ?? 0) + 1}`)"
    urls = [
        site.add_page(script, f'<script src="/{name}.js"></script>', f"/{name}")
        for name in ("first", "second")
    ]
    result = run_check(*urls, site.add_page(script), "--jobs=2")
    assert [page["tools"] for page in result.pages] == [["visit_1"]] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give URLs"),
        ("--urls missing.txt", "Cannot read missing.txt"),
        ("{url} --update", "--update needs --baseline"),
        ("{url} --baseline missing.json", "write it with --update"),
        ("{url} --baseline notes.json --update", "is not a baseline"),
        ("{url} --baseline notes.json --junit notes.json", "would overwrite"),
        ("{url} --junit notes.json/junit.xml", "Cannot write"),
        ("{url} --shard 3/2", "--shard needs I/N"),
    ],
)
def test_usage_error_is_reported_before_any_visit(site, tmp_path, arguments, message):
    (tmp_path / "notes.json").write_text("[1]")
    process = run_cli("check", *arguments.format(url=site.get_url()).split(), cwd=tmp_path)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)
    assert message in process.stderr
    assert (site.requests, (tmp_path / "notes.json").read_text()) == ([], "[1]")


def test_pending_work_is_shown_in_every_format(run_check, site, tmp_path):
    url = site.add_page("tool('a'); setTimeout(() => tool('b'), 40_000); setTimeout(() => {}, 9e6)")
    [page] = run_check(url, "--junit=junit.xml").pages
    [pending] = page["pending"]
    assert len(page["ignored"]) == 2
    assert (
        ElementTree.parse(tmp_path / "junit.xml").findtext(".//system-out") == f"pending: {pending}"
    )
    for options, ignored_count in ((), 0), (("--verbose",), 1):
        output = run_cli("check", url, *options).stdout
        assert (output.count("pending: "), output.count("ignored: ")) == (1, ignored_count)
