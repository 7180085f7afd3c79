"""Unusual responses, documents and init scripts."""

import logging
import subprocess
import sys
import time
from importlib.resources import files

import psutil
import pytest

from support.processes import COMMAND
from support.site import PRELUDE, get_diagnostic_codes, get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import Diagnostic
from webmcp_harness.sync_api import Observer

STANDALONE = files("webmcp_harness") / "bundles" / "webmcp-polyfill.js"
FORM = "<form toolname=form tooldescription=d toolautosubmit></form>"


def test_standalone_polyfill_as_an_earlier_init_script(launch, engine, site):
    site.add_page("tool('same_origin')", path="/same")
    site.add_page("tool('cross_origin')", path="/cross")
    cross_url = site.get_url("/cross", host="localhost")
    frames = f"<iframe src=/same></iframe><iframe allow=tools src={cross_url}></iframe>"
    script = """
        tool('main');
        onsubmit = (event) => {
          event.preventDefault();
          event.respondWith(Promise.resolve('form'));
        };
        document.modelContext.waitForToolsUntil(sleep(50).then(() => tool('late')))"""
    with launch(engine).new_context() as context:
        context.add_init_script(path=STANDALONE)
        observer = Observer.attach(context.new_page())
        snapshot = observer.goto(site.add_page(script, FORM + frames))
        expected = ["cross_origin", "form", "late", "main", "same_origin"]
        assert (get_tool_names(snapshot), snapshot.diagnostics) == (expected, [])
        assert [observer.call(name).value for name in expected] == expected


def test_tool_of_an_earlier_init_script_is_reported(launch, site):
    registration = (
        "document.modelContext.registerTool({name: 'early', description: 'd', execute() {}})"
    )
    with launch().new_context() as context:
        context.add_init_script(f"{STANDALONE.read_text()};{registration}")
        [diagnostic] = Observer.attach(context.new_page()).goto(site.add_page()).diagnostics
    assert diagnostic.message.startswith("early was registered before the observer's script ran")


@pytest.mark.parametrize("source", ["srcdoc", "src"])
@pytest.mark.parametrize("sandbox", ["allow-scripts", "allow-scripts allow-same-origin"])
def test_sandboxed_frame_has_its_actual_origin(observer, site, source, sandbox):
    html = f"{PRELUDE}<script>tool('framed', () => origin)</script>"
    value = html.replace('"', "&quot;") if source == "srcdoc" else site.route("/frame", Reply(html))
    frame = f'<iframe allow="tools *" sandbox="{sandbox}" {source}="{value}"></iframe>'
    [tool] = observer.goto(site.add_page(html=frame)).tools
    expected = site.get_url().rstrip("/") if "same-origin" in sandbox else "null"
    assert tool.origin == observer.call(tool).value == expected


def test_script_with_two_content_length_headers_is_read(attach, site):
    source = "document.modelContext.provideContext?.({tools: []})"
    # Header names are case-insensitive, so the server sends this one beside its own.
    headers = {"content-length": str(len(source))}
    site.route("/app.js", Reply(source, "text/javascript", headers=headers))
    snapshot = attach().goto(site.add_page(html="<script src=/app.js></script>"))
    assert get_diagnostic_codes(snapshot) == ["legacy-api"]


def test_page_error_keeps_its_own_url_and_is_in_one_result(attach, site):
    observer = attach()
    script = """
        tool('noop');
        tool('route', () => history.pushState(null, '', '/cart'));
        tool('fail', () => { setTimeout(() => { throw new Error('second') }) });
        throw new Error('first')"""
    [first] = observer.goto(site.add_page(script, path="/start")).diagnostics
    assert first.message.startswith(f"{site.get_url('/start')} threw Error: first")
    assert observer.call("route").snapshot.diagnostics == []
    [second] = observer.call("fail").snapshot.diagnostics
    assert second.message.startswith(f"{site.get_url('/cart')} threw Error: second")
    assert observer.call("noop").snapshot.diagnostics == []
    assert observer.snapshot().diagnostics == [first, second]


def test_redaction_does_not_depend_on_the_text_of_an_error(attach, site):
    url = site.add_page("throw new TypeError('x threw secret. Tools. at http://a/:1')")
    [diagnostic] = attach().goto(url).diagnostics
    assert "secret" in diagnostic.redact_message(keep_values=True)
    assert diagnostic.redact_message().startswith(f"{url} threw TypeError at {url}:")
    assert "secret" not in diagnostic.redact_message()
    assert "secret" not in Diagnostic(**diagnostic.to_dict()).redact_message()


def test_barred_frame_does_not_change_a_published_event(attach, site):
    observer, published = attach(record=True), {}
    observer.on("event", lambda event: published.setdefault(id(event), repr(event)))
    frame = f"<iframe src={site.add_page(path='/ad').replace('127.0.0.1', 'localhost')}></iframe>"
    observer.goto(site.add_page("tool('a')", frame * 5))
    events = [event for event in observer.trace.events if id(event) in published]
    assert any(type(event).__name__ == "FrameBarred" for event in events)
    assert [repr(event) for event in events] == list(published.values())


def test_frames_share_one_search_and_the_log_has_no_values(attach, site, caplog):
    observer = attach()
    site.add_page(path="/frame")
    with caplog.at_level(logging.DEBUG, "webmcp_harness"):
        observer.goto(site.add_page("tool('a')", "<iframe src=/frame></iframe>" * 10) + "?secret")
        observer.call("a", {"password": "secret"})
    assert 1 <= caplog.text.count("DOM.performSearch") <= 3
    assert "Page.getOriginTrials" not in caplog.text
    assert "secret" not in caplog.text


def test_arguments_longer_than_one_message_arrive_whole(attach, site):
    observer, text = attach(), 'é"\\\n😀x' * 60_000
    observer.goto(site.add_page("tool('echo', ({text}) => text)"))
    assert observer.call("echo", {"text": text}).value == text


def test_upload_of_large_arguments_ends_at_the_deadline(attach, site):
    observer = attach()
    observer.goto(site.add_page("let count = 0; tool('count', () => ++count)"))
    start_time = time.monotonic()
    result = observer.call("count", {"text": "x" * 60_000_000}, timeout=300)
    assert time.monotonic() - start_time < 10
    assert (result.status, result.started) == ("timeout", False)
    assert observer.call("count").value == 1


SYNC_CLIENT = """
import sys
from playwright.sync_api import sync_playwright
from webmcp_harness import launch_options
from webmcp_harness.sync_api import Observer

playwright = sync_playwright().start()
page = playwright.chromium.launch(**launch_options(playwright)).new_page()
Observer.attach(page).goto(sys.argv[1], heuristic="fixed:ms=600000", timeout=0)
"""


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, "-c", SYNC_CLIENT],
        [*COMMAND, "observe", "--heuristic=fixed:ms=600000", "--timeout=600000"],
        [*COMMAND, "watch", "--for=600000"],
    ],
    ids=["sync", "async", "watch"],
)
def test_exit_of_the_driver_process_ends_a_wait(site, command):
    gate = site.add_gate("/gate")
    url = site.add_page(
        "tool('a'); document.modelContext.toolsAreStable(); await sleep(500); fetch('/gate')"
    )
    with psutil.Popen([*command, url], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert gate.reached.wait(60)
            process.children()[0].kill()
            assert process.wait(30) != 0
        finally:
            if process.is_running():
                process.kill()
        assert "The page was closed, or its browser died." in process.stderr.read()
