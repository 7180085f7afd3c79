import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_fixtures.server import Reply
from webmcp_harness._trace import events as ev
from webmcp_harness.lab import Trace, write_timeline

# PRIVATE must never be written to a file, and VALUE only on request.
SCRIPT_WITH_SECRETS = """
const link = `${location.origin.replace("//", "//me:PRIVATE@")}/a?k=PRIVATE#PRIVATE`;
document.cookie = "session=PRIVATE";
history.replaceState(null, "", "?route=PRIVATE#PRIVATE");
await fetch("/api?PRIVATE", {method: "POST", body: "PRIVATE", headers: {"x-key": "PRIVATE"}});
await import("data:text/javascript,tool('inline'); setTimeout(() => 'a PRIVATE', 1)");
await import("/missing.js?k=PRIVATE").catch(() => {});
new WebSocket(`ws://me:PRIVATE@${location.host}/socket?k=PRIVATE`);
new Image().src = "/pixel;jsessionid=PRIVATE";
tool("described", undefined, {
  description: `See ${link}`, inputSchema: {type: "object", description: `"${link}"`}});
tool("echo", ({text}, {reportProgress}) => {
  reportProgress({progress: 1, message: `${text} at ${link}`});
  confirm(`Send ${text} to ${link}?`);
  reportError(new Error(`${text} from /api?k=PRIVATE`));
  return {text, link};
});
tool("fail", ({text}) => { throw new TypeError(`${text} at ${link}`); });
await import("/lazy.js?k=PRIVATE#PRIVATE");
"""
MARKUP = """<iframe src="/frame?k=PRIVATE#PRIVATE"></iframe>
<iframe src="data:text/html,<p>a PRIVATE"></iframe>
<form toolname="note" tooldescription="Notes"><input name="text" value="VALUE"><button></form>"""


@pytest.fixture
def trace_with_secrets(attach, site):
    site.add_page(SCRIPT_WITH_SECRETS, MARKUP, headers={"Set-Cookie": "id=PRIVATE"})
    site.add_page("tool('framed')", path="/frame")
    site.route("/api", Reply("PRIVATE"))
    site.add_script(
        "/lazy.js",
        "document.modelContext.beginToolUpdate().end(); tool('lazy'); tool('lazy'); "
        "setTimeout(() => {}, 1)",
    )
    observer = attach(record=True)
    observer.goto(site.get_url("/?token=PRIVATE#PRIVATE"))
    arguments = {"text": "VALUE", "link": "https://me:PRIVATE@example.test/?é=é&k=PRIVATE"}
    assert observer.call("echo", arguments, agent_info={"user": "VALUE"}).ok
    assert observer.call("fail", arguments).status == "error"
    assert observer.call("note", {"text": "VALUE"}).status == "awaiting_submit"
    return observer.trace


@pytest.mark.parametrize("values", [False, True])
def test_files_contain_no_secrets_and_values_only_on_request(trace_with_secrets, tmp_path, values):
    trace_with_secrets.save(tmp_path / "trace", values=values)
    write_timeline(trace_with_secrets, tmp_path / "timeline", values=values)
    for text in (file.read_text() for file in tmp_path.iterdir()):
        assert "PRIVATE" not in text
        assert ("VALUE" in text) == values
        assert "/lazy.js" in text
    assert "PRIVATE" in repr(trace_with_secrets.events)


def redact_event(event):
    return Trace([event]).copy_redacted(values=True).events[0]


def test_distinct_urls_stay_distinct():
    urls = ["http://a/?x=1", "http://a/?x=2", "http://a/?x=1#top", "http://a/"]
    events = Trace([ev.UrlChanged(url=url) for url in urls]).copy_redacted().events
    assert [event.url for event in events] == [
        "http://a/?~1",
        "http://a/?~2",
        "http://a/?~1",
        urls[3],
    ]


def test_stack_keeps_its_lines_and_columns():
    stack = "Error\n    at f (https://u:p@a/b.js?k=v#x:10:5)\n    at data:text/javascript,a b:1:2"
    event = ev.Lifecycle(
        name="toolerror", call_id="1", tool_name="a", error=ev.Thrown("Error", stack=stack)
    )
    assert (
        redact_event(event).error.stack
        == "Error\n    at f (https://a/b.js?~2:10:5)\n    at data:~1"
    )


def test_text_and_schemas_without_urls_are_unchanged():
    schema = json.dumps({"$ref": "#/$defs/a", "pattern": "^(?=a)b?$", "title": "On/off? 色"})
    tool = ev.ToolAdded(id=1, name="a", description="Item #1? Ask a@b.c", input_schema=schema)
    assert redact_event(tool) == tool


@given(
    before=st.text(),
    after=st.text(),
    url=st.sampled_from(
        [
            "https://me:PRIVATE@a/",
            "https://a/b?k=PRIVATE",
            "wss://a?PRIVATE",
            "https://a/#PRIVATE",
            "/b?k=1&j=PRIVATE",
            "b.php?k=PRIVATE",
            "data:text/plain,a PRIVATE",
        ]
    ),
)
def test_url_is_redacted_in_any_text(before, url, after):
    text = f"{before} {url} {after}"
    result = json.dumps({"text": text})
    event = ev.Lifecycle(
        name="toolcomplete", call_id="1", tool_name="a", message=text, result=result
    )
    assert "PRIVATE" not in repr(redact_event(event))
    assert json.loads(redact_event(event).result).keys() == {"text"}
