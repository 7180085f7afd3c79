"""Calls and waits across navigations. CI also runs this file on the full browser."""

import pytest

from support.site import get_tool_names
from webmcp_fixtures.server import Reply
from webmcp_harness import launch_options
from webmcp_harness.sync_api import Observer

NAVIGATIONS = {
    "href": "location.href = url",
    "replace": "location.replace(url)",
    "reload": "location.reload()",
    "link": "Object.assign(document.createElement('a'), {href: url}).click()",
    "form": "Object.assign(document.forms[0], {action: url}).submit()",
}
TOOL_BODIES = {
    "await, navigate, work": "await sleep(1); NAVIGATE; await sleep(100)",
    "await, navigate": "await sleep(1); NAVIGATE",
    "navigate, fetch": "NAVIGATE; await fetch('/next?delay=30')",
    "navigate": "NAVIGATE",
}
CACHEABLE = {"Cache-Control": "private"}


@pytest.mark.parametrize("navigation", NAVIGATIONS.values(), ids=NAVIGATIONS)
def test_result_survives_navigation(observer, site, navigation):
    site.add_page("tool('next')", path="/next")
    for body in TOOL_BODIES.values():
        execute = f"async ({{url}}) => {{ {body.replace('NAVIGATE', navigation)}; return 42 }}"
        url = site.add_page(f"tool('order', {execute})", "<form method=post></form>")
        for host in ("127.0.0.1", "localhost"):
            observer.goto(url)
            result = observer.call("order", {"url": site.get_url("/next", host=host)})
            assert (result.status, result.value) == ("completed", 42), (body, host)
            expected = ["order"] if "reload" in navigation else ["next"]
            assert get_tool_names(result.snapshot) == expected, (body, host)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("target", ["window", "top"])
def test_result_from_a_frame_survives_navigation(observer, site, host, target):
    next_url = site.add_page("tool('next')", path="/next")
    execute = f"async () => {{ {target}.location = '{next_url}'; await sleep(100); return 42 }}"
    site.add_page(f"tool('order', {execute})", path="/frame")
    sandbox = "allow-scripts allow-same-origin allow-top-navigation"
    frame_url = site.get_url("/frame", host=host)
    frame = f"<iframe allow='tools *' sandbox='{sandbox}' src={frame_url}></iframe>"
    observer.goto(site.add_page(html=frame))
    result = observer.call("order")
    assert (result.status, result.value) == ("completed", 42)
    assert get_tool_names(result.snapshot) == ["next"]


def test_tool_that_never_returns_does_not_block_its_navigation(observer, site):
    site.add_page("tool('next')", path="/next")
    site.route("/redirect", Reply(status=302, headers={"Location": "/next"}))
    observer.goto(site.add_page("tool('go', () => new Promise(() => location = '/redirect'))"))
    result = observer.call("go", timeout=10_000)
    assert (result.status, get_tool_names(result.snapshot)) == ("navigated", ["next"])


def test_navigation_after_a_call_does_not_need_the_caller(attach, site):
    observer, gate = attach(), site.add_gate("/next")
    observer.goto(site.add_page("tool('a')"))
    observer.call("a")
    observer.page.evaluate("setTimeout(() => location = '/next', 50)")
    assert gate.reached.wait(30)


def test_context_closes_while_a_navigation_commits(attach, site):
    observer, gate = attach(), site.add_gate("/next", content_type="text/html")
    observer.goto(site.add_page("tool('a')"))
    observer.page.evaluate("setTimeout(() => location = '/next', 50)")
    assert gate.reached.wait(30)
    gate.open()
    observer.page.context.close()
    assert observer.page.is_closed()


def test_page_from_the_back_forward_cache_is_listed(driver, site, engine):
    options = launch_options(driver, engine=engine)
    site.add_page("tool('same_site')", path="/same", headers=CACHEABLE)
    site.add_page("tool('cross_site')", path="/cross", headers=CACHEABLE)
    cross_site_url = site.get_url("/cross", host="localhost")
    frames = f"<iframe src=/same></iframe><iframe allow=tools src={cross_site_url}></iframe>"
    script = """
        tool('forward', () => history.forward());
        tool('main', () => window.isRestored);
        onpageshow = (event) => window.isRestored = event.persisted"""
    with driver.chromium.launch(
        **options, ignore_default_args=["--disable-back-forward-cache"]
    ) as browser:
        observer = Observer.attach(browser.new_page(), timeout=10_000)
        observer.goto(site.add_page(script, frames, headers=CACHEABLE))
        script = "tool('back', () => history.back())"
        observer.goto(site.add_page(script, path="/next", headers=CACHEABLE))
        for index in range(3):
            snapshot = observer.call("back").snapshot
            assert get_tool_names(snapshot) == ["cross_site", "forward", "main", "same_site"]
            assert (snapshot.verdict, snapshot.diagnostics) == ("inferred", [])
            assert observer.call("same_site").value == "same_site"
            assert observer.call("cross_site").value == "cross_site"
            # The headless shell has no such cache, and a later visit may find the page evicted.
            if index == 0 and "shell" not in options["executable_path"]:
                assert observer.call("main").value is True
            # Playwright's own `evaluate` never returns on a restored page.
            assert get_tool_names(observer.call("forward").snapshot) == ["back"]
