import json

import pytest

from support.processes import run_cli


def test_command_line_overrides_a_table_which_overrides_the_top_level(site, tmp_path):
    site.add_page("tool('a'); alert(1); tool(`w${innerWidth}`)")
    (tmp_path / "webmcp.toml").write_text(
        f"""\ufeffviewport = "500x500"\r\njson = true\r\nbase_url = "{site.get_url()}"
        strict = true
        [check]
        pages = ["/"]
        viewport = "600x600"
        ignore = "dialog"
        [audit]
        viewport = "700x700"
        """
    )
    assert "w500" in run_cli(site.get_url(), cwd=tmp_path).stdout
    for options, name in ((), "w600"), (("--viewport=800x800",), "w800"):
        process = run_cli("check", *options, cwd=tmp_path)
        [page] = json.loads(process.stdout)["pages"]
        assert (process.returncode, page["tools"], page["findings"]) == (0, ["a", name], [])


def test_paths_are_relative_to_the_file(site, tmp_path):
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/options.toml").write_text('junit = "out.xml"')
    process = run_cli("check", site.add_page("tool('a')"), "--config=ci/options.toml", cwd=tmp_path)
    assert (process.returncode, (tmp_path / "ci/out.xml").is_file()) == (0, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("crawl = true\nseed = \n", "webmcp.toml:2: not valid TOML"),
        (
            '# timout\nignore = [\n"hangs",\n]\ntimout = 5',
            "5: No command has the option 'timout'. Did",
        ),
        ("[audit]\nseed = 1\n\n[check]\nseed = [\n1]", "5: check has no option 'seed'"),
        ("\n[adit]", "2: There is no command 'adit'. Did you mean audit?"),
        ('[audit]\ncrawl = "yes"', "2: crawl must be true or false"),
        ("calls = -1", "1: calls is not valid"),
        ("calls = true", "1: calls must be"),
        ('engine = "gecko"', "1: engine is not valid"),
        ('ignore = ["trows"]', "1: ignore is not valid: There is no finding 'trows'"),
        ('urls = ["/"]', "use pages"),
    ],
)
def test_error_has_its_line_and_cause(site, tmp_path, text, expected):
    (tmp_path / "webmcp.toml").write_text(text)
    process = run_cli("audit", site.get_url(), cwd=tmp_path)
    assert (process.returncode, process.stderr.count("\n"), site.requests) == (2, 1, [])
    assert expected in process.stderr


def test_help_and_observe_do_not_import_the_audit(site):
    for arguments in ["--help"], ["audit", "--help"], [site.add_page("tool('a')")]:
        process = run_cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert (process.returncode, "typer" in process.stderr) == (0, True)
        assert not any(name in process.stderr for name in ("hypothesis", "graphql", "._audit"))
