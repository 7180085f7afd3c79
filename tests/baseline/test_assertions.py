import pytest
from playwright.async_api import async_playwright

from support.processes import run_async
from support.site import get_tool_names
from webmcp_harness import UsageError, async_api, launch_options
from webmcp_harness.sync_api import expect


@pytest.fixture
def observer(attach):
    return attach()


def get_failure_message(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as failure:
        assertion(*arguments, **options)
    return str(failure.value)


def test_assertions_wait_for_pending_registrations(observer, site):
    observer.page.goto(site.add_page("tool('early'); setTimeout(() => tool('late'), 200)"))
    assert "+ late is unexpected" in get_failure_message(expect(observer).not_to_have_tools, "late")
    expect(observer).to_have_tools("late")
    expect(observer).to_have_exact_tools(["late", "early"])
    expect(observer).not_to_have_tools(["never"])


def test_failure_lists_differences_and_redacted_diagnostics(observer, site):
    site.add_page(r"tool('search'); tool('extra'); throw new Error(`\x1b[2J ${location.href}`)")
    observer.goto(site.get_url("/?token=secret"))
    message = get_failure_message(expect(observer).to_have_exact_tools, ["serach"])
    assert "- serach is missing (the nearest is search)\n  + extra is unexpected" in message
    assert "threw Error at " in message
    assert "secret" not in message


@pytest.mark.parametrize("options", [{"timeout": 200}, {"hold_timeout": 1}])
def test_partial_list_passes_only_to_have_tools(observer, site, tmp_path, monkeypatch, options):
    url = site.add_page("tool('a'); document.modelContext.beginToolUpdate()")
    assert observer.goto(url, hold_timeout=1).verdict == "timeout"
    monkeypatch.setenv("WEBMCP_UPDATE", "1")
    expect(observer).to_have_tools("a", **options)
    for message in (
        get_failure_message(expect(observer).to_have_exact_tools, "a", **options),
        get_failure_message(expect(observer).not_to_have_tools, "b", **options),
        get_failure_message(expect(observer).to_match_baseline, tmp_path / "tools.json", **options),
    ):
        assert "may be partial" in message
        assert "beginToolUpdate()" in message
    assert list(tmp_path.iterdir()) == []


def test_baseline_is_written_only_on_request_and_supports_named_entries(
    observer, site, tmp_path, monkeypatch
):
    path, match = tmp_path / "tools.json", expect(observer).to_match_baseline
    observer.goto(site.add_page("tool('more', () => void tool('extra'))"))
    assert "--webmcp-update" in get_failure_message(match, path)
    assert not path.exists()

    monkeypatch.setenv("WEBMCP_UPDATE", "1")
    match(path)
    observer.call("more")
    match(path, name="after more")
    monkeypatch.delenv("WEBMCP_UPDATE")
    match(path, name="after more")
    assert "+ extra was added" in get_failure_message(match, path)


def test_arguments_of_the_wrong_type_are_rejected(observer, site):
    snapshot = observer.goto(site.add_page("tool('a')"))
    with pytest.raises(UsageError, match="takes an Observer"):
        expect(observer.page)
    with pytest.raises(UsageError, match="names"):
        expect(observer).not_to_have_tools(snapshot.tools)


def test_async_assertions_are_awaited(site):
    async def run_assertions():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
            observer = await async_api.Observer.attach(await browser.new_page())
            await observer.goto(site.add_page("tool('a')"))
            await async_api.expect(observer).to_have_exact_tools(["a"])
            await async_api.expect(observer).to_have_tools("b", timeout=300)

    assert "- b is missing" in get_failure_message(run_async, run_assertions())


def test_to_have_tools_retries_until_its_timeout(observer, site):
    observer.goto(site.add_page("tool('early')"))
    message = get_failure_message(expect(observer).to_have_tools, "late", timeout=300)
    assert "to have late within 300 ms\n  - late is missing" in message
    observer.page.evaluate("void setTimeout(() => tool('late'), 500)")
    # `load` has fired, so the first snapshot is immediate and lacks the tool.
    expect(observer).to_have_tools(["early", "late"], heuristic="load")


LATE_TIMER = "tool('early'); setTimeout(() => tool('late'), 9000)"


def test_absence_assertion_fast_forwards_by_default(observer, site):
    observer.goto(site.add_page(LATE_TIMER))
    expect(observer).to_have_tools("early")
    assert get_tool_names(observer.snapshot()) == ["early"]
    assert "+ late is unexpected" in get_failure_message(expect(observer).not_to_have_tools, "late")


def test_explicit_fast_forward_overrides_the_default(attach, site, tmp_path, monkeypatch):
    observer = attach(fast_forward=0)
    observer.goto(site.add_page(LATE_TIMER))
    message = get_failure_message(expect(observer).to_have_exact_tools, ["early", "late"])
    assert "- late is missing" in message
    assert "  pending: " in message
    monkeypatch.setenv("WEBMCP_UPDATE", "1")
    message = get_failure_message(expect(observer).to_match_baseline, tmp_path / "tools.json")
    assert ("was not written" in message, list(tmp_path.iterdir())) == (True, [])
    expect(observer).to_have_exact_tools(["early", "late"], fast_forward=10_000)
