"""Evaluates the `Permissions-Policy` header for WebMCP, which a browser without it ignores."""

import re
from urllib.parse import urlsplit

from .._utils.urls import is_http_url

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SOURCE_EXPRESSION = re.compile(
    r"(?P<scheme>https?):(?://(?P<host>\[[^\]]*\]|[^/:]+)(?::(?P<port>\*|\d{1,5}))?(?:/.*)?)?",
    re.IGNORECASE,
)


def is_allowed_by_header(header: str, own_origin: str, origin: str, feature: str = "tools") -> bool:
    """Whether a document at `own_origin`, served with `header`, allows `origin` to use `feature`.

    `header` is the value of `Permissions-Policy`.
    """
    allowlists = re.findall(rf"(?:^|,)\s*{feature}\s*=\s*(\([^)]*\)|[^,;\s]+)", header)
    if not allowlists:
        return True
    entries = [entry.strip('"') for entry in allowlists[-1].strip("()").split()]
    if "*" in entries or ("self" in entries and origin == own_origin):
        return True
    return any(_matches_origin(entry, origin) for entry in entries)


def _matches_origin(expression: str, origin: str) -> bool:
    """`expression` is a scheme or an origin, with an optional wildcard in its host or port."""
    source = _SOURCE_EXPRESSION.fullmatch(expression)
    if not source or not is_http_url(origin):
        return False
    url = urlsplit(origin)
    scheme = source["scheme"].lower()
    if url.scheme not in (scheme, "https"):
        return False
    if not source["host"]:
        return True
    host, hostname = source["host"].lower().strip("[]"), url.hostname or ""
    if host not in ("*", hostname) and not (host.startswith("*.") and hostname.endswith(host[1:])):
        return False
    default_port = _DEFAULT_PORTS[url.scheme]
    return source["port"] == "*" or int(source["port"] or default_port) == (
        url.port or default_port
    )
