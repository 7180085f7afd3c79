"""Pages that hang, crash or tamper with the harness. Each operation must end by its deadline."""

import psutil
import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import PageError, launch_options
from webmcp_harness.sync_api import Observer

NEVER = "tool('never', (_, {reportProgress}) => new Promise(() => reportProgress({progress: 0})))"
BREAK_BUILT_INS = """
  const broken = () => { throw new Error('broken') };
  Array.prototype.toJSON = () => 'nonsense'; Object.prototype.toJSON = () => 'nonsense';
  JSON.stringify = JSON.parse = Reflect.apply = broken;
  window.Promise = window.Map = window.Set = window.queueMicrotask = broken;
  Array.prototype.map = Array.prototype.forEach = Array.prototype.join = broken;
  Array.prototype.flatMap = Array.prototype.includes = Array.prototype.filter = broken;
  performance.now = Date.now = () => 0;"""


@pytest.fixture
def isolated_browser(driver):
    """An observer in a separate browser, and a function that kills its processes of one type."""
    browser = driver.chromium.launch(**launch_options(driver, sandbox=False))
    session = browser.new_browser_cdp_session()

    def kill(type):
        for process in session.send("SystemInfo.getProcessInfo")["processInfo"]:
            if process["type"] == type:
                psutil.Process(process["id"]).kill()

    yield Observer.attach(browser.new_page(), timeout=0), kill
    browser.close()


def test_an_endless_loop_in_the_page_is_a_timeout_with_the_tools_so_far(observer, site):
    observer.goto(site.add_page("tool('a')"))
    observer.page.evaluate("setTimeout(() => { for (;;); })")
    snapshot = observer.snapshot(timeout=500)
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "timeout")
    assert any("busy" in blocker for blocker in snapshot.blockers)


def test_an_endless_loop_in_a_tool_is_a_timeout(observer, site):
    observer.goto(site.add_page("tool('spin', () => { for (;;); })"))
    result = observer.call("spin", timeout=500)
    assert (result.status, result.snapshot.verdict) == ("timeout", "timeout")
    assert result.started is not False


def test_a_page_known_to_be_in_an_endless_loop_can_be_left(observer, site):
    url = site.add_page("tool('spin', () => { for (;;); })")
    observer.goto(url)
    observer.call("spin", timeout=500)
    assert get_tool_names(observer.goto(site.add_page("tool('next')", path="/next"))) == ["next"]


def test_a_hung_page_is_not_reported_as_a_server_error(observer, site):
    gate = site.add_gate("/gate")
    observer.goto(site.add_page("tool('a')"))
    observer.page.evaluate("setTimeout(() => { navigator.sendBeacon('/gate'); for (;;); })")
    gate.reached.wait()
    with pytest.raises(PageError, match="the page that is open does not respond"):
        observer.goto(site.add_page(path="/next"), timeout=500)


def test_a_call_that_timed_out_on_a_busy_page_never_starts(observer, site):
    gate = site.add_gate("/gate")
    observer.goto(site.add_page("tool('pay', () => { window.paid = true })"))
    observer.page.evaluate("""setTimeout(() => {
      const xhr = new XMLHttpRequest(); xhr.open('GET', '/gate', false); xhr.send() })""")
    gate.reached.wait()
    result = observer.call("pay", timeout=200, settle=False)
    assert (result.status, result.started) == ("timeout", None)
    gate.open()
    observer.snapshot()
    assert observer.page.evaluate("window.paid") is None


@pytest.mark.parametrize(("type", "message"), [("renderer", "crashed"), ("browser", "died")])
def test_a_dead_process_ends_a_call_that_has_no_deadline(isolated_browser, site, type, message):
    observer, kill = isolated_browser
    observer.goto(site.add_page(NEVER))
    observer.on("toolprogress", lambda _: kill(type))
    with pytest.raises(PageError, match=message):
        observer.call("never")
    with pytest.raises(PageError, match=message):
        observer.snapshot()
    observer.detach()


def test_a_crash_ends_a_command_in_flight(isolated_browser, site):
    observer, kill = isolated_browser
    observer.goto(site.add_page("tool('spin', () => { console.log('spinning'); for (;;); })"))
    observer.page.on("console", lambda _: kill("renderer"))
    with pytest.raises(PageError, match="crashed"):
        observer.call("spin")


def test_closing_the_page_ends_a_call(observer, site):
    observer.goto(site.add_page(NEVER))
    observer.on("toolprogress", lambda _: observer.page.close())
    with pytest.raises(PageError, match="closed"):
        observer.call("never", timeout=0)


@pytest.mark.parametrize(("dialogs", "answer"), [("dismiss", False), ("accept", True)])
def test_dialogs_are_answered_and_recorded(attach, engine, site, dialogs, answer):
    observer = attach(engine, dialogs=dialogs)
    snapshot = observer.goto(site.add_page("alert('Hi'); tool('ask', () => confirm('Sure?'))"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["ask"], ["dialog"])
    result = observer.call("ask")
    assert result.value is answer
    assert 'confirm("Sure?")' in result.snapshot.diagnostics[-1].message


def test_the_callers_own_dialog_handler_takes_precedence(observer, site):
    observer.page.on("dialog", lambda dialog: dialog.accept("Ada"))
    observer.goto(site.add_page("tool('ask', () => prompt('Name?'))"))
    assert observer.call("ask").value == "Ada"


def test_beforeunload_does_not_block_navigation(observer, site):
    observer.goto(
        site.add_page("onbeforeunload = (e) => e.preventDefault()", "<button>Edit</button>")
    )
    observer.page.click("button")
    snapshot = observer.goto(site.add_page("tool('next')", path="/next"))
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["next"], ["dialog"])


@pytest.mark.parametrize(
    "script",
    [
        "tool('a'); await sleep(20); location.reload()",
        "tool('a'); location.reload()",
        """let scope = document.modelContext.beginToolUpdate();
           setInterval(() => { const next = document.modelContext.beginToolUpdate();
                               scope.end(); scope = next }, 5)""",
        "let n = 0; (function more() { tool(`t${n++}`); setTimeout(more, 5) })()",
    ],
    ids=["reload loop", "tight reload loop", "scopes reopened", "ever more tools"],
)
def test_a_page_that_never_settles_is_a_timeout(observer, site, script):
    snapshot = observer.goto(site.add_page(script), timeout=1500)
    assert snapshot.verdict == "timeout"
    assert snapshot.blockers


def test_a_flood_of_events_does_not_hide_the_tools(observer, site):
    url = site.add_page("""tool('a'); const mc = document.modelContext;
      for (let i = 0; i < 50_000; i++) {
        mc.beginToolUpdate().end(); clearTimeout(setTimeout(() => {}));
      }
      for (let i = 0; i < 300; i++) setTimeout(() => { throw new Error(i) });
      await sleep(50); tool('b')""")
    snapshot = observer.goto(url)
    assert get_tool_names(snapshot) == ["a", "b"]
    assert set(get_diagnostic_codes(snapshot)) == {"page-error", "limit-exceeded"}


def test_load_failure_names_its_cause(attach, site, dead_url):
    site.add_gate("/silent")
    download = Reply("x", "application/zip", headers={"Content-Disposition": "attachment"})
    cases = {
        dead_url: "connection was refused",
        site.route("/loop", Reply(status=302, headers={"Location": "/loop"})): "in a loop",
        site.route("/file", download): "is a download",
        site.get_url("/silent"): "did not answer within",
    }
    observer = attach()
    for url, message in cases.items():
        with pytest.raises(PageError, match=message):
            observer.goto(url, timeout=500 if "silent" in url else None)
        assert get_tool_names(observer.goto(site.add_page("tool('fine')"))) == ["fine"]


def test_overwritten_built_ins_change_nothing(observer, site):
    url = site.add_page(f"""
      const wait = sleep(50);
      tool('echo', (input) => input.text, {{inputSchema: {{type: 'object', required: ['text']}}}});
      {BREAK_BUILT_INS}
      await wait; setTimeout(() => tool('late'), 50); window.setTimeout = broken""")
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (["echo", "late"], [])
    assert snapshot.tools[0].input_schema == {"type": "object", "required": ["text"]}
    assert observer.call("echo", {"text": "hi"}).value == "hi"


def test_json_ld_is_read_despite_overwritten_built_ins(observer, site):
    site.add_page(BREAK_BUILT_INS, '<script type="application/ld+json">{"a": 1}</script>', "/next")
    observer.goto(site.add_page("tool('go', () => new Promise(() => { location = '/next' }))"))
    result = observer.call("go")
    assert (result.status, result.value) == ("navigated", [{"a": 1}])


def test_malformed_messages_on_the_channel_are_reported_and_harmless(attach, site):
    observer = attach()
    # An earlier init script is the one way for a page to keep hold of the binding.
    observer.page.context.add_init_script("window.leak = window.__webmcpHarnessBinding")
    observer.detach()
    observer = Observer.attach(observer.page)
    url = site.add_page("""
      for (const text of ['', '{', '7', '[7]', '[{"type": "tool-added"}]', '['.repeat(1e5),
                          '[{"type": "document-closed"}]', '[{"type": "hold-closed", "id": 9}]']) {
        leak(text)
      }
      await sleep(50); tool('a')""")
    snapshot = observer.goto(url)
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == (
        ["a"],
        ["malformed-message"],
    )
