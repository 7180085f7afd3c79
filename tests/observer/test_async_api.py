import asyncio

import pytest
from playwright.async_api import async_playwright

from support.processes import run_async
from support.site import get_tool_names
from webmcp_harness import PageError, launch_options
from webmcp_harness.async_api import Observer

PAGE = """
tool('steps', async (_, {signal, reportProgress}) => {
  reportProgress({progress: 1});
  await new Promise((resolve) => signal.onabort = resolve);
  window.aborts = (window.aborts ?? 0) + 1;
});
tool('echo', async ({n}) => { await sleep(50 - n * 10); return n });
tool('more', () => { sleep(100).then(() => tool('extra')) });"""
FORM = (
    '<form toolname="order" tooldescription="d" action="/"><input name="a"><button></button></form>'
)


@pytest.fixture
def run_on_page(engine, site):
    """`run_on_page(test)` runs `await test(observer)` on the loaded page."""

    async def run(test):
        async with async_playwright() as playwright:
            options = launch_options(playwright, engine=engine, sandbox=False)
            browser = await playwright.chromium.launch(**options)
            async with await Observer.attach(await browser.new_page(), engine=engine) as observer:
                await observer.goto(site.add_page(PAGE, FORM))
                await test(observer)

    return lambda test: run_async(run(test))


def test_listing_calling_and_submitting(run_on_page):
    async def test(observer):
        assert get_tool_names(await observer.snapshot()) == ["echo", "more", "order", "steps"]
        assert (await observer.call("more")).added == ["extra"]
        results = await asyncio.gather(*(observer.call("echo", {"n": n}) for n in range(5)))
        assert [result.value for result in results] == [0, 1, 2, 3, 4]
        waiting = await observer.call("order", {"a": "1"})
        assert (await waiting.submit()).status == "navigated"

    run_on_page(test)


def test_every_way_to_stop_a_call_aborts_its_signal(run_on_page):
    async def test(observer):
        def plain_handler(_):
            running.cancel()

        async def awaiting_handler(_):
            await running.cancel()

        for handler in plain_handler, awaiting_handler:
            observer.on("toolprogress", handler)
            running = await observer.start("steps")
            assert (await running.wait()).status == "cancelled"
            observer.off("toolprogress", handler)

        task = asyncio.create_task(observer.call("steps"))
        observer.on("toolprogress", lambda _: task.cancel())
        with pytest.raises(asyncio.CancelledError):
            await task
        await observer.page.wait_for_function("window.aborts === 3")

    run_on_page(test)


def test_closing_the_page_ends_a_wait(run_on_page):
    async def test(observer):
        await observer.page.evaluate("void document.modelContext.beginToolUpdate()")
        observer.on("waiting", lambda _: observer.page.close())
        with pytest.raises(PageError, match="closed"):
            await observer.snapshot(timeout=0, hold_timeout=0)

    run_on_page(test)
