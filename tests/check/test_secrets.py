"""Plants secrets in each position of a URL, an error and a dialog, and searches every artifact."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.processes import run_cli
from webmcp_fixtures.server import Reply
from webmcp_harness._utils.redaction import redact_text
from webmcp_harness._utils.urls import mask_url
from webmcp_harness.lab import write_timeline
from webmcp_harness.sync_api import expect

URL_SUFFIXES = [
    "?{}",
    "?{}==",
    "?key={}",
    "?a=1&{}",
    "?a=1;key={}",
    "?next=/a?key={}",
    "#{}",
    "#token={}&{}",
    "#{}?a=1",
    "#/cart?{}",
    "#/cart?key={}",
    "#/cart;jsessionid={}",
    "#!/cart#{}",
    ";jsessionid={}",
    ";{}",
    ";jsessionid={}?key={}#{}",
]
FRAME_MARKUP = """<iframe></iframe>
<script>document.querySelector("iframe").src = location.href.replace("/page", "/frame")</script>"""
PAGE_SCRIPT = """
const {href, origin} = location, suffix = href.slice(origin.length + "/page".length);
const link = `${origin.replace("//", `//ada:${secret}@`)}/link${suffix}`;
tool("described", undefined, {
  description: `See ${href} or (${link}).`, inputSchema: {type: "object", description: link}});
if (broken) {
  tool("described");
  for (const show of [alert, confirm, prompt]) show(`${secret}") ${secret}\\n${href}`);
  reportError(new TypeError(`${secret}. ${secret}\\n${href} threw ${secret}. Tools.`));
  reportError(secret);
  reportError(Object.assign(new Error(), {name: secret}));
  fetch("/secret").then((response) => response.text()).then(JSON.parse);
  import(`/missing.js${suffix}`);
  open(`/popup${suffix}`);
}
"""


def create_secret(seed):
    """Short enough for V8 to quote it whole in a JSON syntax error."""
    return "z" + "".join(random.Random(seed).choices(string.ascii_lowercase + string.digits, k=9))


def serve_pages(site, secret, *, broken):
    """Return one URL per suffix. Each page has a frame whose URL has the same suffix."""
    urls = []
    site.route("/secret", Reply(secret))
    for template in URL_SUFFIXES:
        suffix = template.replace("{}", secret)
        path_parameters = suffix.partition("?")[0] if suffix.startswith(";") else ""
        script = f"const secret = '{secret}', broken = {json.dumps(broken)}; {PAGE_SCRIPT}"
        site.add_page(script, FRAME_MARKUP, f"/page{path_parameters}")
        site.add_page("tool('framed')", path=f"/frame{path_parameters}")
        urls.append(site.get_url(f"/page{suffix}").replace("://", f"://ada:{secret}@"))
    return urls


def assert_no_secret(secret, directory, *outputs):
    artifacts = {path.name: path.read_text() for path in directory.iterdir()}
    for name, text in [*artifacts.items(), *enumerate(outputs)]:
        assert [line for line in text.splitlines() if secret in line] == [], name


def test_check_writes_no_secret(site, tmp_path):
    secret, baseline = create_secret(1), "--baseline=tools.json"
    urls = serve_pages(site, secret, broken=False)
    updated = run_cli("check", *urls, baseline, "--update", "--verbose", cwd=tmp_path)
    assert updated.returncode == 0, updated.stdout
    assert len(json.loads((tmp_path / "tools.json").read_text())["pages"]) == len(urls)

    urls = serve_pages(site, secret, broken=True)
    failed = run_cli("check", *urls, baseline, "--json", "--junit=junit.xml", cwd=tmp_path)
    for page in json.loads(failed.stdout)["pages"]:
        codes = {finding["code"] for finding in page["findings"]}
        assert {"page-error", "dialog", "script-failed", "popup"} <= codes
        assert "changed" not in codes
    assert_no_secret(secret, tmp_path, updated.stdout, failed.stdout, failed.stderr)

    recorded = run_cli("check", urls[0], "--record-values")
    assert f"TypeError: {secret}" in recorded.stdout
    assert f"?{secret}" not in recorded.stdout


def test_assertions_traces_and_timelines_contain_no_secret(attach, site, tmp_path):
    secret, observer, messages = create_secret(2), attach(record=True), []
    for url in serve_pages(site, secret, broken=True):
        observer.page.goto("about:blank")
        observer.goto(url.replace(f"ada:{secret}@", ""))
        with pytest.raises(AssertionError, match="page-error") as failure:
            expect(observer).to_match_baseline(tmp_path / "missing.json")
        messages.append(str(failure.value))
    observer.trace.save(tmp_path / "trace.jsonl")
    write_timeline(observer.trace, tmp_path / "timeline.html")
    assert secret in repr(observer.trace.events)
    assert_no_secret(secret, tmp_path, *messages)


@given(
    seed=st.integers(0, 1000),
    base=st.sampled_from(["https://a.test/b", "https://ada:{}@a.test/", "/b", "wss://a.test"]),
    suffix=st.sampled_from(URL_SUFFIXES),
    context=st.sampled_from(["%s", '"%s"', "(%s).", "at %s:3:4", "url=%s, then", "<a href='%s'>"]),
)
def test_url_in_text_is_redacted_idempotently(seed, base, suffix, context):
    secret = create_secret(seed)
    text = context % (base + suffix).replace("{}", secret)
    masked = redact_text(text, mask_url)
    assert secret not in redact_text(text) + masked
    assert redact_text(masked, mask_url) == masked
