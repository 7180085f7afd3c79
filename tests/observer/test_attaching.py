import pytest

from support.site import get_diagnostic_codes, get_tool_names
from webmcp_harness import PageError, UsageError
from webmcp_harness.sync_api import Observer

SCRIPT = "if (document.modelContext) tool('a')"


@pytest.fixture
def page(launch, engine):
    with launch(engine).new_context() as context:
        yield context.new_page()


def test_attaching_late_lists_native_tools_or_asks_for_a_reload(page, engine, site):
    page.goto(site.add_page(SCRIPT))
    observer = Observer.attach(page)
    snapshot = observer.snapshot()
    expected = (["a"], []) if engine == "native" else ([], ["reload-needed"])
    assert (get_tool_names(snapshot), get_diagnostic_codes(snapshot)) == expected
    if engine == "native":
        assert observer.call("a").value == "a"
    page.reload()
    assert (get_tool_names(observer.snapshot()), get_diagnostic_codes(observer.snapshot())) == (
        ["a"],
        [],
    )


def test_blank_page_has_a_diagnostic(page):
    assert get_diagnostic_codes(Observer.attach(page).snapshot()) == ["no-script"]


def test_a_second_observer_can_attach_after_a_detach(page, site):
    with Observer.attach(page) as first:
        first.goto(site.add_page(SCRIPT))
        with pytest.raises(UsageError, match="already has an observer"):
            Observer.attach(page)
    with pytest.raises(UsageError, match="detached"):
        first.snapshot()
    second = Observer.attach(page)
    assert (get_tool_names(second.snapshot()), second.call("a").value) == (["a"], "a")
    assert get_tool_names(second.goto(site.get_url())) == ["a"]


def test_documents_after_detach_get_no_polyfill(page, site):
    Observer.attach(page).detach()
    page.goto(site.add_page())
    assert page.evaluate("document.modelContext?.beginToolUpdate") is None


def test_native_is_refused_by_a_browser_that_lacks_it(launch, site):
    with launch().new_context() as context:
        observer = Observer.attach(context.new_page(), engine="native")
        with pytest.raises(UsageError, match="--enable-features=WebMCP"):
            observer.goto(site.add_page(SCRIPT))


def test_a_closed_page_is_refused(page):
    page.close()
    with pytest.raises(PageError, match="closed"):
        Observer.attach(page)


def test_import_from_before_the_attachment_is_awaited(page, site):
    site.add_script("/late.js", "tool('late')")
    page.goto(site.add_page("await sleep(50); import('/late.js?delay=1500'); window.began = 1"))
    page.wait_for_function("window.began")
    snapshot = Observer.attach(page).snapshot()
    assert (get_tool_names(snapshot), snapshot.verdict) == (["late"], "inferred")
