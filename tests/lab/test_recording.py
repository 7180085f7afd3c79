import pytest

from support.processes import run_async
from webmcp_harness import UsageError, lab, launch_options
from webmcp_harness.heuristics import Heuristic, Ready


def get_outcomes(trace, *heuristics):
    return [
        {outcome.heuristic: outcome for outcome in run.outcomes}
        for run in lab.compare([trace], heuristics).runs
    ]


@pytest.fixture
def record(attach):
    return lambda url, timeout=None, **options: lab.record(
        attach(record=True, timeout=timeout), url, **{"watch": 1000, **options}
    )


def test_all_heuristics_are_scored_on_one_load(record, site):
    url = site.add_page("""const old = tool('old'), first = tool('changed');
      await sleep(600); old(); first(); tool('changed', undefined, {title: 'New'}); tool('late')""")
    [run] = get_outcomes(record(url, watch=2000), "auto", "load", "final")
    assert [request.path for request in site.requests].count("/") == 1
    assert (run["load"].complete, run["load"].delay_ms) == (False, None)
    assert (run["load"].missed, run["load"].stale) == (["late"], ["changed", "old"])
    assert (run["auto"].complete, run["auto"].verdict) == (True, "inferred")
    assert run["final"].verdict == "timeout"


def test_call_is_a_separate_run(record, site):
    url = site.add_page("tool('more', () => { setTimeout(() => tool('new'), 400) })")
    load, call = get_outcomes(record(url, calls=[("more", {})]), "auto", "networkidle")
    assert load["networkidle"].complete
    assert (call["auto"].complete, call["networkidle"].missed) == (True, ["new"])


def test_replayed_heuristic_receives_same_call_events_as_live(attach, record, site):
    event_types = []

    class Listener(Heuristic):
        def on(self, event):
            event_types.append(type(event).__name__)

        def decide(self, now):
            return Ready()

    url = site.add_page("tool('a')")
    observer = attach()
    observer.goto(url)
    observer.call("a", heuristic=Listener)
    live, event_types[:] = event_types[:], []
    get_outcomes(record(url, calls=[("a", {})], watch=100), Listener)
    assert event_types.count("CallMade") == live.count("CallMade") == 1
    assert event_types.count("Lifecycle") == live.count("Lifecycle")


def test_repeating_requests_do_not_extend_recording(record, site):
    url = site.add_page("tool('a'); setInterval(() => fetch(`/poll?${Date.now()}`), 50)")
    trace = record(url, heuristics=[])
    assert trace.events[-1].verdict == "inferred"
    [run] = get_outcomes(trace, "networkidle")
    assert run["networkidle"].status == "unfinished"


def test_recording_is_extended_until_a_capped_heuristic_ends(record, site):
    url = site.add_page(
        "tool('a'); setInterval(() => (document.body.id = Date.now()), 20)", "Clock"
    )
    heuristic = "chrome-devtools-mcp:window=1000:limit=2000"
    [run] = get_outcomes(record(url, watch=300, heuristics=[heuristic]), heuristic)
    outcome = run[heuristic]
    assert (outcome.complete, outcome.verdict) == (True, "timeout")
    assert 2000 < outcome.looked_ms < 4000


def test_recording_waits_for_a_timer_longer_than_watch(record, site):
    url = site.add_page("tool('a'); setTimeout(tool, 1500, 'late')")
    [run] = lab.compare([record(url, watch=200, heuristics=[])], ["load"]).runs
    assert (run.tools, run.caveat, run.outcomes[0].missed) == (["a", "late"], None, ["late"])


def test_frame_that_never_loads_does_not_hold_the_recording_until_its_timeout(record, site):
    site.add_gate("/frame", content_type="text/html")
    trace = record(
        site.add_page("tool('a')", "<iframe src=/frame></iframe>"), watch=200, heuristics=[]
    )
    assert trace.events[-1].verdict == "inferred"
    assert get_outcomes(trace, "load")[0]["load"].status == "unfinished"


def test_timer_beyond_the_recording_puts_the_final_tools_in_question(record, site):
    url = site.add_page("tool('a'); setTimeout(tool, 20_000, 'late')")
    comparison = lab.compare([record(url, watch=200, heuristics=[])], ["load"])
    assert "20,000 ms" in comparison.runs[0].caveat
    assert "in question" in comparison.warnings[0]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("throw new Error('broken')", "a script failed"),
        ("tool('a'); await sleep(50); import('/missing.js')", "/missing.js did not load"),
        ("", "the page has no tools"),
    ],
)
def test_broken_page_is_not_scored(record, site, script, reason):
    comparison = lab.compare([record(site.add_page(script), watch=200, heuristics=[])], ["load"])
    assert reason in comparison.runs[0].unscored
    assert comparison.heuristics[0].runs == 0


def test_click_is_recorded_with_the_sync_api_in_real_time(attach, site):
    url = site.add_page("tool('a'); onclick = () => setTimeout(tool, 300, 'b')", "<p>Text")
    observer = attach(record=True, fast_forward=10_000)
    trace = lab.record(observer, url, actions=[lab.Click("p")], watch=300, heuristics=[])
    _, click = get_outcomes(trace, "auto", "load")
    assert (click["auto"].complete, click["load"].missed) == (True, ["b"])


def test_continuous_tool_changes_leave_run_unscored(record, site):
    url = site.add_page("let n = 0; setInterval(() => tool(`t${n++}`), 50)")
    comparison = lab.compare([record(url, timeout=2000)], ["load"])
    assert comparison.heuristics[0].runs == 0
    assert "still changing" in comparison.warnings[0]


def test_toolobservation_is_replayed_at_each_heuristics_ready_time(record, site):
    url = site.add_page("""tool('a'); document.modelContext.ontoolobservation = (event) =>
      event.waitUntil(sleep(200).then(() => tool('b')))""")
    [run] = get_outcomes(record(url), "auto", "load")
    assert (run["auto"].complete, run["load"].missed) == (True, ["b"])


def test_latency_applies_to_page_requests(record, site):
    url = site.add_page("""const start = performance.now(); await fetch('/');
      tool(performance.now() - start >= 290 ? 'slow' : 'fast')""")
    [run] = lab.compare([record(url, latency=300, cpu_slowdown=2)], ["auto"]).runs
    assert (run.tools, run.latency_ms, run.cpu_slowdown) == (["slow"], 300, 2)


def test_record_requires_recording_observer(attach, site):
    with pytest.raises(UsageError, match="record=True"):
        lab.record(attach(), site.add_page())


def test_record_supports_async_api(site):
    from playwright.async_api import async_playwright

    from webmcp_harness.async_api import Observer

    async def record():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
            observer = await Observer.attach(await browser.new_page(), record=True)
            return await lab.record(observer, site.add_page("tool('a')"), watch=500)

    assert lab.compare([run_async(record())]).runs[0].tools == ["a"]
