import pytest
from playwright.async_api import async_playwright

from support.processes import run_async
from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness import PageError, UsageError, async_api, launch_options
from webmcp_harness.sync_api import ContextObserver, Observer

OPENERS = {
    "window-open": "open(url)",
    "noopener": "open(url, '_blank', 'noopener')",
    "link": "Object.assign(document.createElement('a'), {href: url, target: '_blank'}).click()",
}


@pytest.fixture
def context(launch, engine):
    with launch(engine).new_context() as context:
        yield context


def serve_opener(site, opener=OPENERS["window-open"]):
    return site.add_page(f"tool('open_page', ({{url}}) => {{ {opener}; }})")


def open_popup(context_observer, site, url, opener=OPENERS["window-open"]):
    """Return the result of a call that opens `url`."""
    observer = context_observer.get_observer(context_observer.context.new_page())
    observer.goto(serve_opener(site, opener))
    return observer.call("open_page", {"url": url})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
def test_popup_is_observed_from_its_first_script(context, site, opener, host):
    site.add_script("/late.js", "tool('late')")
    html = "<script>tool('inline')</script><script async src='/late.js?delay=200'></script>"
    url = site.add_page(html=html, path="/popup").replace("127.0.0.1", host)
    context_observer = ContextObserver.attach(context)

    result = open_popup(context_observer, site, url, opener)

    assert result.opened_urls == result.to_dict()["openedUrls"] == [url]
    [popup] = result.opened_pages
    observer = context_observer.get_observer(popup)
    snapshot = observer.snapshot()
    assert (get_tool_names(snapshot), snapshot.diagnostics) == (["inline", "late"], [])
    assert (snapshot.url, snapshot.status) == (url, 200)
    assert observer.call("inline").value == "inline"
    assert [observer.page for observer in context_observer.observers] == context.pages


def test_popup_obeys_its_permissions_policy_header(context, site):
    url = site.add_page("tool('a')", path="/popup", headers={"Permissions-Policy": "tools=()"})
    context_observer = ContextObserver.attach(context)
    [popup] = open_popup(context_observer, site, url).opened_pages
    assert context_observer.get_observer(popup).snapshot().tools == []


def test_options_apply_to_popups(context, site):
    url = site.add_page(html="<script>confirm('?') && tool('accepted')</script>", path="/popup")
    context_observer = ContextObserver.attach(context, dialogs="accept")
    [popup] = open_popup(context_observer, site, url).opened_pages
    assert context_observer.get_observer(popup).wait_for_tool("accepted", timeout=5_000)


def test_page_that_navigates_before_get_observer_is_listed_once(context, site):
    context_observer = ContextObserver.attach(context, record=True)
    page = context.new_page()
    page.goto(site.add_page("tool('a')"))
    observer = context_observer.get_observer(page)
    snapshot = observer.snapshot()
    assert (get_tool_names(snapshot), snapshot.diagnostics) == (["a"], [])
    assert [type(event).__name__ for event in observer.trace.events].count("ToolAdded") == 1
    assert context_observer.get_observer(page) is observer


def test_existing_page_is_observed(context, site):
    page = context.new_page()
    observer = ContextObserver.attach(context).get_observer(page)
    assert get_tool_names(observer.goto(site.add_page("tool('a')"))) == ["a"]


def test_popup_that_closes_itself_is_dropped(context, site):
    context_observer = ContextObserver.attach(context)
    url = site.add_page("tool('finish', () => { setTimeout(close) })", path="/popup")
    [popup] = open_popup(context_observer, site, url).opened_pages
    with popup.expect_event("close"):
        context_observer.get_observer(popup).call("finish", settle=False)
    assert len(context_observer.observers) == 1
    with pytest.raises(PageError, match="closed"):
        context_observer.get_observer(popup)


def test_plain_observer_names_the_opened_url(observer, site):
    url = site.add_page(path="/popup")
    observer.goto(serve_opener(site))
    result = observer.call("open_page", {"url": url})
    assert result.opened_urls == [url]
    assert get_diagnostic_codes(result.snapshot) == ["popup"]


def test_detach_stops_injecting(launch, site):
    with launch().new_context() as context:
        with ContextObserver.attach(context) as context_observer:
            observer = context_observer.get_observer(context.new_page())
        with pytest.raises(UsageError, match="detached"):
            observer.snapshot()
        with pytest.raises(UsageError, match="detached"):
            context_observer.get_observer(observer.page)
        observer.page.goto(site.add_page())
        assert observer.page.evaluate("'modelContext' in document") is False
        assert get_tool_names(Observer.attach(observer.page).goto(site.add_page("tool('a')"))) == [
            "a"
        ]


def test_misuse_names_the_correct_call(launch):
    with launch().new_context() as context, launch().new_context() as other_context:
        page = context.new_page()
        with pytest.raises(UsageError, match=r"use ContextObserver\.attach"):
            Observer.attach(context)
        with pytest.raises(UsageError, match="takes a BrowserContext, not Page"):
            ContextObserver.attach(page)
        context_observer = ContextObserver.attach(context)
        with pytest.raises(UsageError, match="get_observer"):
            Observer.attach(page)
        with pytest.raises(UsageError, match="already has an observer"):
            ContextObserver.attach(context)
        with pytest.raises(UsageError, match="observed browser context"):
            context_observer.get_observer(other_context.new_page())


def test_async_api_follows_a_popup(site):
    url = site.add_page(html="<script>tool('checkout')</script>", path="/popup")

    async def list_popup_tools():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(playwright))
            context = await browser.new_context()
            async with await async_api.ContextObserver.attach(context) as context_observer:
                observer = await context_observer.get_observer(await context.new_page())
                await observer.goto(serve_opener(site))
                [popup] = (await observer.call("open_page", {"url": url})).opened_pages
                return await (await context_observer.get_observer(popup)).snapshot()

    snapshot = run_async(list_popup_tools())
    assert (get_tool_names(snapshot), snapshot.diagnostics) == (["checkout"], [])
