"""Kinds of work and of noise, one page each: all that the generator knows, and more."""

import pytest

from support.site import get_tool_names
from webmcp_fixtures.generated import NOISE_VARIANTS, STEP_VARIANTS, create_page
from webmcp_fixtures.server import Reply

# These look like work that will bring a tool, until a time limit passes.
AMBIGUOUS_NOISE = ("long_poll.", "tracking_frame.", "endless_stream.", "heartbeat.socket_ping_pong")
TIME_LIMIT_REASONS = ("within", "longer than")


@pytest.fixture
def observer(attach):
    return attach()


@pytest.mark.parametrize("step", STEP_VARIANTS)
def test_work_is_awaited(attach, server, step):
    page = create_page(step, ms=120)
    snapshot = attach().goto(server.get_url(page.path))
    assert (set(get_tool_names(snapshot)), snapshot.verdict) == (page.tools, "inferred")


@pytest.mark.parametrize("noise", NOISE_VARIANTS)
def test_noise_is_ignored_and_hides_no_work(observer, server, noise):
    page = create_page("timer.callback", noise, ms=120)
    snapshot = observer.goto(server.get_url(page.path))
    assert (set(get_tool_names(snapshot)), snapshot.verdict) == (page.tools, "inferred")
    if not noise.startswith(AMBIGUOUS_NOISE):
        assert not any(reason in str(snapshot.ignored) for reason in TIME_LIMIT_REASONS)


@pytest.mark.parametrize("noise", NOISE_VARIANTS)
def test_noise_hides_no_work_under_fast_forward(observer, server, noise):
    page = create_page("timer.callback", noise, ms=120)
    snapshot = observer.goto(server.get_url(page.path), fast_forward=10_000)
    assert (set(get_tool_names(snapshot)), snapshot.verdict) == (page.tools, "inferred")


@pytest.mark.parametrize(
    "noise", [name for name in NOISE_VARIANTS if name.startswith("reregistration")]
)
def test_no_snapshot_falls_in_the_gap_of_a_tool_that_keeps_coming_back(observer, server, noise):
    page = create_page(noise=noise, ms=30)
    observer.goto(server.get_url(page.path))
    for _ in range(30):
        assert set(get_tool_names(observer.snapshot())) == page.tools
        observer.page.wait_for_timeout(7)


@pytest.mark.parametrize(
    "script",
    [
        "let n = 0; const id = setInterval(() => ++n === 8 && (clearInterval(id), tool('b')), 50)",
        "const end = Date.now() + 400; while (Date.now() < end) await sleep(20); tool('b')",
        "for (let i = 0; i < 12; i++) await sleep(30); tool('b')",
        "for (let i = 0, last; i < 9; i++) {"
        " await sleep(300); last?.(); last = tool(i < 8 ? i : 'b') }",
        "for (;;) { await sleep(30); if (performance.now() > 500) break } tool('b')",
        "do { await sleep(300); break } while (true); tool('b')",
        "for (let i = 0; i < 12; i++) setTimeout(() => i === 11 && tool('b'), i * 40)",
        "(function again(n) { fetch(n > 2 ? '/' : 'http://[').then(() => tool('b'),"
        " () => setTimeout(() => again(n + 1), 150)) })(0)",
        "let once; function init() { if (!once) once = setTimeout(() => tool('b'), 300) }"
        " (function draw() { init(); requestAnimationFrame(draw) })()",
    ],
)
def test_work_that_looks_like_noise_is_awaited(observer, site, script):
    assert get_tool_names(observer.goto(site.add_page(f"tool('a'); {script}"))) == ["a", "b"]


def test_an_idle_callback_runs_on_a_static_page(attach, site):
    script = """tool('a'); await sleep(60); document.body.append('Drawn');
      await sleep(300); requestIdleCallback(() => tool('b'))"""
    url = site.add_page(script, html="<h1>Still</h1>")
    # Left alone, Chromium stalls on some loads only.
    for _ in range(5):
        assert get_tool_names(attach().goto(url)) == ["a", "b"]


def test_a_poll_that_is_never_answered_is_ignored(observer, site):
    site.add_gate("/poll")
    script = "setInterval(() => fetch('/poll').then(tool), 200); await sleep(700); tool('a')"
    snapshot = observer.goto(site.add_page(script))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "inferred")


def test_all_the_requests_of_a_polls_last_round_are_awaited(observer, site):
    site.add_script("/part", "")
    script = """tool('a'); let n = 0;
      const poll = setInterval(async () => {
        if (++n < 18) return;
        clearInterval(poll);
        await Promise.all([0, 0, 0, 0, 900].map((ms) => fetch(`/part?delay=${ms}`)));
        tool('b');
      }, 100)"""
    assert get_tool_names(observer.goto(site.add_page(script))) == ["a", "b"]


@pytest.mark.parametrize(
    "work",
    [
        "await new Promise((done) => { window.done = done; setTimeout('done()', 300) })",
        "await loaded('link', {rel: 'preload', as: 'fetch', href: '/slow?delay=300'})",
        "await loaded('object', {data: '/slow?delay=300'})",
        "await new Promise((done) => {"
        " new PerformanceObserver(done).observe({type: 'paint'}); document.body.append('Hi') })",
        "await document.body.animate({opacity: [0, 1]}, 300).ready",
        "await new OfflineAudioContext(1, 4e6, 44100).startRendering()",
        "await new Request('/', {method: 'POST', body: new Blob([new Uint8Array(2e7)])}).bytes()",
        "const directory = await navigator.storage.getDirectory();"
        " for (let i = 0; i < 50; i++) for await (const entry of directory);",
    ],
)
def test_less_usual_work_is_awaited(attach, site, work):
    site.add_page(path="/slow")
    script = f"""const loaded = (tag, fields) => new Promise((onload) =>
        document.body.append(Object.assign(document.createElement(tag), fields, {{onload}})));
      tool('a'); await sleep(50); {work}; tool('b')"""
    assert get_tool_names(attach().goto(site.add_page(script, html="<body>"))) == ["a", "b"]


@pytest.mark.parametrize(
    "noise",
    [
        "setInterval(() => add('script', `/slow.js?delay=300&at=${Date.now()}`), 200)",
        "setInterval(() => add('iframe', `/slow?delay=600&at=${Date.now()}`), 400)",
        "setInterval(() => add('iframe', `/slow?at=${Date.now()}`), 900);"
        " setInterval(() => add('p'), 1100)",
        "add('iframe', '/slow?delay=100').onload = (e) => e.target.contentWindow.location.reload()",
        "onmessage = () => setTimeout(() => postMessage(1), 100); postMessage(1)",
        "onmessage = () => postMessage(1); postMessage(1)",
    ],
)
def test_noise_that_never_pauses_is_ignored(attach, site, noise):
    site.add_page(path="/slow")
    site.add_script("/slow.js", "")
    script = f"""const add = (tag, src) =>
        document.body.appendChild(Object.assign(document.createElement(tag), {{src}}));
      {noise}; await sleep(600); tool('a')"""
    snapshot = attach().goto(site.add_page(script, html="<body>"))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "inferred")


def test_scripts_from_one_path_are_awaited_while_they_bring_tools(observer, site):
    site.route("/load", lambda request: Reply(f"tool('t{request.query['n']}')", "text/javascript"))
    url = site.add_page("for (let n = 0; n < 14; n++) await import(`/load?delay=300&n=${n}`)")
    assert len(observer.goto(url).tools) == 14


def test_a_page_with_no_tools_yet_may_be_awaiting_a_frame_from_another_site(observer, site):
    sign_in = site.add_page("await sleep(400); parent.postMessage('in', '*')", path="/sign-in")
    html = f"<iframe src='{sign_in.replace('127.0.0.1', 'localhost')}?delay=600'></iframe>"
    url = site.add_page("onmessage = ({data}) => data === 'in' && tool('a')", html=html)
    assert get_tool_names(observer.goto(url)) == ["a"]
