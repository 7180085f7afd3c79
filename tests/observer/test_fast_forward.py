"""`fast_forward` runs the page's timers without waiting for them."""

import itertools

import pytest

from support.site import get_tool_names
from webmcp_fixtures.server import Reply

META = '<meta name="tool-stability" content="pending">'


@pytest.fixture
def observer(attach):
    return attach(fast_forward=10_000)


def get_skipped_time(page):
    return page.evaluate("performance.now() - new PerformanceMark('').startTime")


@pytest.mark.parametrize(
    "work",
    [
        "await sleep(9000)",
        "for (let i = 0; i < 90; i++) await sleep(100)",
        "await scheduler.postTask(() => {}, {delay: 9000})",
        "await new Promise((done) => { AbortSignal.timeout(9000).onabort = done })",
        "await document.body.animate({opacity: [0, 1]}, 9000).finished",
        "await new Promise((done) => { window.done = done; setTimeout('done()', 9000) })",
        "while (performance.now() < 4000) await new Promise(requestAnimationFrame)",
        "const end = Date.now() + 4000;"
        " while (new Date() < end) await new Promise((done) => requestIdleCallback(done))",
        "await sleep(4000); await import('/module.js?delay=200'); await sleep(4000)",
    ],
)
def test_a_tool_behind_the_clock_is_listed(observer, site, work):
    site.add_script("/module.js", "")
    snapshot = observer.goto(site.add_page(f"tool('a'); {work}; tool('b')", "<body>"))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a", "b"], "inferred")
    assert get_skipped_time(observer.page) > 1000


def test_a_later_response_of_an_endless_poll_is_awaited(observer, site):
    counter = itertools.count(1)
    site.route("/state", lambda _: Reply(str(next(counter))))
    script = """tool('a');
      const sync = async () => { if (await (await fetch('/state')).json() === 4) tool('b') };
      sync(); setInterval(sync, 300)"""
    assert get_tool_names(observer.goto(site.add_page(script))) == ["a", "b"]


@pytest.mark.parametrize(
    "work",
    [
        "fetch('/module.js?delay=300')",
        "import('/module.js?delay=300')",
        "new Promise((done) => { new Worker('/worker.js').onmessage = done })",
        "new Promise((done) => { onmessage = done;"
        " document.body.append(Object.assign(document.createElement('iframe'),"
        " {src: '/frame'})) })",
    ],
)
@pytest.mark.parametrize("start", ["", "await sleep(3000);"])
def test_no_timeout_beats_the_work_that_it_limits(observer, site, work, start):
    site.add_script("/module.js", "")
    site.add_script("/worker.js", "setTimeout(postMessage, 300, 1)")
    site.add_page("await sleep(3000); parent.postMessage(1, '*')", path="/frame")
    script = f"""tool('a'); setInterval(() => window.tick?.(), 100); {start}
      tool(await Promise.race([{work}.then(() => 'done'), sleep(5000).then(() => 'late')]))"""
    assert get_tool_names(observer.goto(site.add_page(script, "<body>"))) == ["a", "done"]


def test_the_clocks_move_together(observer, site):
    script = """tool('a');
      const read = () => [Date.now(), +new Date(), performance.now(), new Event('').timeStamp,
        Temporal.Now.instant().epochMilliseconds];
      const before = read();
      await sleep(8000);
      window.elapsed = read().map((time, index) => time - before[index])"""
    observer.goto(site.add_page(script))
    elapsed = observer.page.evaluate("elapsed")
    assert min(elapsed) > 7990
    assert max(elapsed) - min(elapsed) < 200


def test_timers_run_in_order_and_can_still_be_cleared(observer, site):
    script = """tool('a'); window.log = [];
      for (const delay of [7000, 3000, 5000]) setTimeout((n) => log.push(n), delay, delay);
      const cleared = setTimeout(() => log.push('cleared'), 6000);
      setTimeout(() => { clearTimeout(cleared); throw new Error('thrown') }, 4000);
      const interval = setInterval(() => log.push('tick') > 5 && clearInterval(interval), 2400)"""
    snapshot = observer.goto(site.add_page(script))
    assert observer.page.evaluate("log") == ["tick", 3000, "tick", 5000, 7000, "tick"]
    assert [diagnostic.code for diagnostic in snapshot.diagnostics] == ["page-error"]


def test_the_limit_holds_and_later_timers_keep_their_remaining_time(observer, site):
    script = """tool('a'); setTimeout(() => tool('b'), 4500); setTimeout(() => tool('c'), 7600);
      setTimeout(() => tool('d'), 40_000)"""
    snapshot = observer.goto(site.add_page(script), fast_forward=5000)
    assert (get_tool_names(snapshot), len(snapshot.pending)) == (["a", "b"], 2)
    assert get_skipped_time(observer.page) <= 5000
    observer.wait_for_tool("c")
    assert 7500 < observer.page.evaluate("performance.now()") < 7600 + 4000


def test_a_page_that_reloads_on_a_timer_does_not_block(observer, site):
    snapshot = observer.goto(site.add_page("tool('a'); setTimeout(() => location.reload(), 4000)"))
    assert (get_tool_names(snapshot), snapshot.verdict) == (["a"], "inferred")


def test_a_declaration_is_taken_as_it_is_unless_it_is_distrusted(observer, site):
    script = "tool('a'); document.modelContext.toolsAreStable(); await sleep(8000); tool('b')"
    assert get_tool_names(observer.goto(site.add_page(script, META))) == ["a"]
    assert get_skipped_time(observer.page) < 1
    assert get_tool_names(observer.snapshot(heuristic="auto:trust_declarations=false")) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("options", [{}, {"fast_forward": 10_000, "heuristic": "load"}])
def test_the_clock_is_not_shifted_by_default_or_by_another_heuristic(attach, site, options):
    observer = attach(**options)
    assert get_tool_names(
        observer.goto(site.add_page("tool('a'); await sleep(8000); tool('b')"))
    ) == ["a"]
    assert get_skipped_time(observer.page) < 1


def test_a_fake_clock_is_left_alone(observer, site):
    observer.page.clock.install(time=0)
    assert get_tool_names(
        observer.goto(site.add_page("tool('a'); await sleep(8000); tool('b')"))
    ) == ["a"]


def test_animation_that_a_repeating_timer_starts_is_run(attach, site):
    script = """tool('a');
      addEventListener('animationend', () => tool('b'));
      let count = 0;
      setInterval(() => {
        if (++count === 3) document.body.innerHTML = '<p style="animation: fade 3s 1s">Text</p>';
      }, 1000)"""
    url = site.add_page(script, "<style>@keyframes fade { to { opacity: 0 } }</style><body>")
    snapshot = attach().goto(url, fast_forward=10_000)
    assert get_tool_names(snapshot) == ["a", "b"]
