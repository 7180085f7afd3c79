import json

from support.processes import run_cli
from webmcp_fixtures.server import Reply
from webmcp_harness._trace.redaction import redact

BACKGROUND = """setInterval(() => {
  fetch('/own', {method: 'POST'}); localStorage.setItem('own', 1); console.error('own');
}, 50);"""


def summarize(result):
    return [
        (effect.kind, effect.method, (effect.url or "").rpartition("/")[2], effect.status)
        for effect in result.effects
    ]


def test_effects_include_later_timers_and_exclude_the_pages_own_work(observer, site):
    site.route("/cart", Reply("<h1>", status=500))
    site.route("/later", Reply("ok"))
    script = """tool('a', async () => {
      await fetch('/cart?token=secret', {method: 'PUT'});
      await sleep(60);
      console.error('Lost', {id: 7});
      sessionStorage.setItem('cart', '[]');
      document.cookie = 'session=secret';
      history.pushState(null, '', '/next');
      setTimeout(() => {
        navigator.sendBeacon('/seen');
        const request = new XMLHttpRequest();
        request.onload = () => {};
        request.open('DELETE', '/later');
        request.send();
      }, 100);
    })"""
    observer.goto(site.add_page(BACKGROUND + script))
    result = observer.call("a")
    assert summarize(result) == [
        ("request", "PUT", "cart", 500),
        ("console-error", None, "", None),
        ("storage", "sessionStorage.setItem", "", None),
        ("storage", "document.cookie", "", None),
        ("navigation", "same-document push", "next", None),
        ("beacon", "POST", "seen", None),
        ("request", "DELETE", "later", 200),
    ]
    assert [effect.detail for effect in result.effects[1:4]] == ['Lost {"id":7}', "cart", "session"]
    assert [effect.after_end for effect in result.effects] == [False] * 5 + [True] * 2


def test_effects_follow_an_import_and_a_promise_that_the_page_resolves(observer, site):
    site.add_script("/module.js", "")
    script = """let resume;
      setInterval(() => { resume?.(); fetch('/own'); }, 20);
      tool('a', async () => {
        await import('/module.js');
        await fetch('/first');
        await new Promise((resolve) => { resume = resolve; });
        await fetch('/second');
      })"""
    observer.goto(site.add_page(script))
    result = observer.call("a", settle=False)
    assert [name for _, _, name, _ in summarize(result)] == ["first", "second"]


def test_fast_forwarded_timers_of_the_page_are_no_effects_of_a_running_call(attach, site):
    observer = attach()
    script = """setInterval(() => localStorage.setItem('own', 1), 300);
      tool('a', async () => { await sleep(7000); localStorage.setItem('call', 1); })"""
    observer.goto(site.add_page(script))
    call = observer.start("a", settle=False)
    observer.snapshot(fast_forward=10_000)
    assert [effect.detail for effect in call.wait().effects] == ["call"]


def test_concurrent_and_repeated_calls_keep_their_own_effects(attach, site):
    observer = attach()
    script = """tool('a', async ({id}) => {
      await sleep(id < 2 ? 50 : 0);
      localStorage.setItem(`${id}`, 1);
    })"""
    observer.goto(site.add_page(script))
    calls = [observer.start("a", {"id": index}, settle=False) for index in range(2)]
    # The probe merges the tasks of a call site after 100 in a second.
    results = [observer.call("a", {"id": index}, settle=False) for index in range(2, 250)]
    results[:0] = [call.wait() for call in calls]
    keys = [[effect.detail for effect in result.effects] for result in results]
    assert keys == [[str(index)] for index in range(250)]


def test_failed_request_and_uncaught_error_are_effects(attach, site, dead_url):
    observer = attach()
    script = f"""tool('a', async () => {{
      setTimeout(() => {{ throw new RangeError('late'); }});
      await fetch('{dead_url}').catch(() => {{}});
    }})"""
    observer.goto(site.add_page(script))
    request, error = observer.call("a").effects
    assert (request.failed, request.status) == (True, None)
    assert (error.kind, error.detail) == ("console-error", "Uncaught RangeError: late")


def test_trace_keeps_the_text_of_effects_only_on_request(attach, site):
    observer = attach(record=True)
    observer.goto(site.add_page("tool('a', () => console.error('sec' + 'ret'))"))
    observer.call("a")
    assert "secret" in repr(redact(observer.trace.events, values=True))
    assert "secret" not in repr(redact(observer.trace.events, values=False))


def test_call_prints_effects_and_writes_a_report(site, tmp_path):
    site.route("/cart", Reply("<h1>", status=500))
    url = site.add_page("tool('a', async () => (await fetch('/cart', {method: 'POST'})).json())")
    process = run_cli("call", url, "a", "--report=call.html", cwd=tmp_path)
    assert process.returncode == 1
    assert f"effect: POST {site.get_url('/cart')} -> 500" in process.stdout
    assert "/cart" in (tmp_path / "call.html").read_text()


def test_call_blocks_writes_and_cancels_on_request(site, get_writes):
    script = "tool('a', async () => { await sleep(500); await fetch('/cart', {method: 'POST'}) })"
    process = run_cli(
        "call", site.add_page(script), "a", "--block-writes", "--cancel-after=100", "--json"
    )
    [result] = json.loads(process.stdout)
    [effect] = result["effects"]
    assert (result["status"], effect["blocked"], effect["afterEnd"]) == ("cancelled", True, True)
    assert get_writes() == []
