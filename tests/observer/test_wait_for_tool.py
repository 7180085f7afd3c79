import asyncio

import pytest
from playwright.async_api import async_playwright

from support.processes import run_async
from webmcp_harness import PageError, UsageError, WaitTimeoutError, async_api, launch_options


def test_returns_a_tool_that_is_registered_later_while_a_hold_is_open(observer, site):
    gate = site.add_gate("/late.js", "tool('late')")
    observer.page.goto(
        site.add_page("document.modelContext.beginToolUpdate(); onload = () => import('/late.js')")
    )
    with pytest.raises(WaitTimeoutError):
        observer.wait_for_tool("late", timeout=100)
    gate.open()
    assert observer.wait_for_tool("late").description == "Does late"


def test_finds_a_tool_in_a_frame(observer, site):
    site.add_page("tool('framed')", path="/frame")
    observer.page.goto(site.add_page(html='<iframe src="/frame"></iframe>'), wait_until="commit")
    assert observer.wait_for_tool("framed").frame_url == site.get_url("/frame")


def test_does_not_return_a_tool_that_was_just_removed(attach, site):
    observer = attach()
    observer.goto(site.add_page("window.removeTool = tool('a')"))
    observer.page.evaluate("removeTool()")
    with pytest.raises(WaitTimeoutError):
        observer.wait_for_tool("a", timeout=100)


def test_timeout_defaults_to_the_observers_and_suggests_a_similar_name(attach, site):
    observer = attach(timeout=1500)
    observer.page.goto(site.add_page("tool('search')"))
    with pytest.raises(TimeoutError, match=r"within 1,500 ms\. Did you mean search\?"):
        observer.wait_for_tool("serach")


def test_name_must_be_a_string(attach):
    with pytest.raises(UsageError, match="not list"):
        attach().wait_for_tool(["a"])


def test_async_wait_ends_on_registration_timeout_and_page_close(site):
    gate, url = site.add_gate("/late.js", "tool('late')"), site.add_page("import('/late.js')")

    async def run_waits():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(playwright, sandbox=False))
            observer = await async_api.Observer.attach(await browser.new_page())
            await observer.page.goto(url, wait_until="commit")
            late = asyncio.create_task(observer.wait_for_tool("late"))
            absent = asyncio.create_task(observer.wait_for_tool("absent"))
            with pytest.raises(WaitTimeoutError):
                await observer.wait_for_tool("late", timeout=100)
            gate.open()
            assert (await late).name == "late"
            await observer.page.close()
            with pytest.raises(PageError):
                await absent

    run_async(run_waits())
