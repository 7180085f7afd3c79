import re
from xml.etree import ElementTree

from support.processes import run_cli

HOSTILE = "<img src=x onerror=alert(1)> ``` @all\\n::error::forged \\x1b[2J"


def test_shared_finding_is_reported_once_and_page_text_stays_text(serve_tools, launch, tmp_path):
    script = f"""reader('get_cart', () => {{ throw new TypeError('{HOSTILE}'); }},
      {{}}, {{description: '{HOSTILE}'}})"""
    urls = [serve_tools(script, path=path) for path in ("/a", "/b")]
    outputs = "--markdown=a.md", "--junit=a.xml", "--html=a.html", "--record-values", "--jobs=1"
    process = run_cli("audit", *urls, *outputs, cwd=tmp_path, env={"GITHUB_ACTIONS": "true"})
    assert process.returncode == 1
    assert process.stdout.count("error throws in get_cart") == 1
    assert "as reported above: get_cart" in process.stdout
    assert "\x1b" not in process.stdout
    commands = re.findall(r"^\s*(::.*?::)", process.stdout, re.M)
    assert commands == [
        f"::error title={code} in get_cart::" for code in ("invisible-character", "throws")
    ]

    markdown = (tmp_path / "a.md").read_text()
    assert markdown.count("`throws`") == 1
    assert "<img" not in re.sub(r"(?ms)^(`{3,})text\n.*?^\1$", "", markdown)
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert (suite.get("name"), suite.get("failures")) == ("webmcp-observe audit", "2")

    with launch().new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "a.html").as_uri())
        assert page.locator("img, script, link").count() == 0
        text = page.locator("section").text_content()
        assert all(part in text for part in ("get_cart", "throws", "<img", *urls))


def test_unreachable_page_is_an_error_with_its_own_exit_code(run_audit, dead_url):
    result = run_audit(dead_url)
    assert (result.exit_code, result.get_codes("error")) == (3, {(None, "not-checked")})
