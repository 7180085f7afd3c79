"""URLs are parsed as Chromium parses them, and masking leaves no secret."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness import UsageError
from webmcp_harness._cli.targets import resolve_target
from webmcp_harness._utils.urls import get_origin, mask_url, remove_credentials


def test_origin_equals_chromiums(attach):
    urls = [
        "HTTP://u:p@Shop.TEST:80/a",
        "https://bücher.test:443",
        "https://straße.test/",
        "http://127.1:3000/",
        "http://0x7f.1/",
        "https://[0:0::1]:80/?a@b",
        "http://a.test\\@b.test/",
        "blob:https://a.test/id",
        "ws://a.test:80/",
        "file:///a.html",
    ]
    expected = attach().page.evaluate("(urls) => urls.map((url) => new URL(url).origin)", urls)
    assert list(map(get_origin, urls)) == expected
    assert [get_origin(remove_credentials(url)) for url in urls] == expected


@pytest.mark.parametrize("url", ["about:blank", "data:text/html,a", "/path", "http://"])
def test_opaque_or_invalid_url_has_no_origin(url):
    assert get_origin(url) == ""


@given(st.text(st.characters()))
def test_text_after_the_host_does_not_change_the_origin(suffix):
    assert get_origin(f"https://shop.test/{suffix}") == "https://shop.test"


@given(st.text("a/?#&;=!~"))
def test_masking_is_idempotent(suffix):
    masked = mask_url(f"https://shop.test/{suffix}")
    assert mask_url(masked) == masked


@pytest.mark.parametrize("scheme", ["http://", "ftp://", ""])
@pytest.mark.parametrize("password", ["SECRET", "SECRET/SECRET", "SECRET#SECRET", "SECRET@SECRET"])
@pytest.mark.parametrize("host", ["bad host", "a.test:port", "[::1", ""])
def test_error_for_an_invalid_url_omits_its_password(scheme, password, host):
    with pytest.raises(UsageError) as error:
        resolve_target(f"{scheme}ada:{password}@{host}/?key=SECRET")
    assert "secret" not in str(error.value).lower()
