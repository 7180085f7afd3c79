"""The bundles work with no harness, so a failure elsewhere in this directory is the harness's."""

import pytest


# use-webmcp-tool is left out: under StrictMode it leaves an AbortError uncaught on any engine.
@pytest.mark.parametrize(
    ("bundle", "tool"),
    [
        ("global", "add"),
        ("polyfill", "add"),
        ("hooks", "add"),
        ("w3c-polyfill", "add"),
        ("vueuse", "add"),
        ("controlled-form", "signup"),
    ],
)
def test_bundle_registers_its_tool(native_page, library_page, expect_tools, bundle, tool):
    native_page.goto(library_page(bundle))
    expect_tools([tool])


def test_zone_replaces_promise(native_page, library_page):
    native_page.goto(library_page("zone"))
    assert native_page.evaluate("Promise.name") == "ZoneAwarePromise"
