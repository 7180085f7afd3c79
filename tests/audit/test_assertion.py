import pytest
from playwright.async_api import async_playwright

from support.processes import run_async
from webmcp_harness import UsageError, async_api, launch_options
from webmcp_harness.sync_api import expect


def test_failure_names_the_fault_and_the_write_is_blocked(observer, serve_tools, get_writes):
    observer.goto(serve_tools("reader('get_cart', () => post('/write'), {}, {readonly: true})"))
    with pytest.raises(AssertionError, match=r"(?s)write in get_cart.*POST .*webmcp-observe call"):
        expect(observer).to_pass_audit()
    expect(observer).to_pass_audit(ignore="write:get_*")
    with pytest.raises(AssertionError, match="misspelt-key"):
        expect(observer).to_pass_audit(calls=0, strict=True)
    assert get_writes() == []


def test_page_can_write_afterwards_but_timers_of_the_audit_cannot(attach, serve_tools, get_writes):
    observer = attach()
    observer.goto(
        serve_tools("""reader('get_cart', () => setTimeout(() => post('/late'), 50_000));
        tool('buy_item', () => void setTimeout(() => post('/own').then(() => {}), 59_000));""")
    )
    observer.page.route("**/*", lambda route: route.continue_())
    expect(observer).to_pass_audit()
    observer.call("buy_item", fast_forward=100_000)
    assert get_writes() == ["/own"]


def test_page_without_tools_fails_and_bad_options_are_rejected(attach, site):
    observer = attach()
    observer.goto(site.add_page())
    with pytest.raises(AssertionError, match="no-tools"):
        expect(observer).to_pass_audit()
    for options in {"ignore": "trows"}, {"cals": 1}, {"calls": -1}:
        with pytest.raises(UsageError):
            expect(observer).to_pass_audit(**options)


def test_async_api(serve_tools):
    async def run_assertion():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
            observer = await async_api.Observer.attach(await browser.new_page())
            await observer.goto(serve_tools("reader('get_cart', () => null.items)"))
            await async_api.expect(observer).to_pass_audit()

    with pytest.raises(AssertionError, match="throws in get_cart"):
        run_async(run_assertion())
