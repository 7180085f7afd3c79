"""Parsing of URL arguments and policy headers, and sanitizing of text from pages."""

import re
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmcp_harness import UsageError
from webmcp_harness._cli.targets import resolve_target
from webmcp_harness._page.policy import is_allowed_by_header
from webmcp_harness._utils.text import escape_controls
from webmcp_harness._utils.urls import sanitize_url


@pytest.mark.parametrize(
    ("target", "url"),
    [
        ("localhost:3000", "http://localhost:3000"),
        ("localhost/a.html", "http://localhost/a.html"),
        (" shop.example/a?b#c\n", "https://shop.example/a?b#c"),
        ("shop.example/index.html", "https://shop.example/index.html"),
        ("shop.example:8080", "http://shop.example:8080"),
        ("192.168.1.2", "http://192.168.1.2"),
        ("[::1]:3000", "http://[::1]:3000"),
        ("web:3000", "http://web:3000"),
        ("HTTP://shop.example", "HTTP://shop.example"),
    ],
)
def test_target_resolves_to_url(target, url):
    assert resolve_target(target) == url


@given(st.text() | st.text("ab:/.[]@#?1~"))
def test_any_target_resolves_or_raises_usage_error(target):
    with suppress(UsageError):
        assert re.match("(?i)(https?|file|data|about):", resolve_target(target))


@given(st.text(st.characters()))
def test_printable_text_has_no_control_characters(text):
    sanitized = escape_controls(text)
    assert all(
        unicodedata.category(char) not in ("Cc", "Cs") or char in "\n\t" for char in sanitized
    )
    assert escape_controls(sanitized) == sanitized


@given(st.sampled_from(["", "u:SECRET@"]), st.sampled_from(["", "?k=SECRET", "#SECRET", "?a#b"]))
def test_source_location_keeps_line_and_drops_secrets(credentials, suffix):
    assert (
        sanitize_url(f"https://{credentials}a.test/b.js{suffix}:3:4") == "https://a.test/b.js:3:4"
    )


@pytest.mark.parametrize(
    ("header", "allowed"),
    [
        ("camera=()", "ab"),
        ("tools=()", ""),
        ("camera=*, tools=(self)", "a"),
        ('tools=("https://b")', "b"),
        ("tools=*", "ab"),
        ("devtools=()", "ab"),
    ],
)
def test_permissions_policy_header(header, allowed):
    origins = [
        host for host in "ab" if is_allowed_by_header(header, "https://a", f"https://{host}")
    ]
    assert origins == list(allowed)
