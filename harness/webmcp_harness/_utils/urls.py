"""Parses URLs as browsers do, and removes or masks the parts that may hold secrets."""

import re
from functools import lru_cache
from hashlib import sha256
from urllib.parse import unquote_plus

lazy from ada_url import URL

_OPAQUE_SCHEME = re.compile(r"(?:data|javascript|mailto|sms|tel):", re.IGNORECASE)
_SOURCE_POSITION = re.compile(r"(?::\d{1,7}){2}\Z")
_URL_PARTS = re.compile(r"([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
_HASH_ROUTE = re.compile(r"#!?/[^?#&;=]*")
_PATH_PARAMETERS = re.compile(r";[^/]*")
_PARAMETER_NAME = re.compile(r"[\w.%\[\]-]{1,64}")
_DIGEST = re.compile(r"~[0-9a-f]{8}")


def parse_url(url: str) -> URL | None:
    """Parse an absolute `url` by the WHATWG URL Standard. Return None if it is invalid."""
    # Browsers replace lone surrogates, which the parser's UTF-8 interface rejects.
    well_formed = url.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    try:
        return URL(well_formed)
    except ValueError:
        return None


def get_origin(url: str) -> str:
    """Return the origin of `url` as Chromium serializes it, or "" if it is opaque or invalid."""
    parsed = parse_url(url)
    if parsed and parsed.protocol == "file:":
        return "file://"
    return parsed.origin if parsed and parsed.origin != "null" else ""


def is_http_url(url: str) -> bool:
    parsed = parse_url(url)
    return parsed is not None and parsed.protocol in ("http:", "https:")


def get_hash_route(url: str) -> str:
    """Return the path in a fragment such as `#/cart?id=1`, with its `#`, or "" if it has none."""
    route = _HASH_ROUTE.match(_split_url(url)[2])
    return route[0] if route else ""


def remove_credentials(url: str) -> str:
    """Return `url` without its user name and password."""
    if "@" not in url:
        return url
    if parse_url(url):
        return re.sub(r"^([\w+.:-]+://)[^/\\?#]*@", r"\1", url)
    # In an invalid URL, the password may contain any delimiter. After a `?` or `#`, the `@` may
    # equally be part of a secret value, so the remainder is removed too.
    scheme, separator, authority = url.partition("://")
    credentials, _, remainder = authority.rpartition("@")
    return scheme + separator + ("" if re.search("[?#]", credentials) else remainder)


def sanitize_url(url: str) -> str:
    """Return `url` without credentials, path parameters, query and fragment.

    A `:line:column` suffix is kept.
    """
    if scheme := _OPAQUE_SCHEME.match(url):
        return f"{scheme[0]}…"
    return _sanitize_hierarchical_url(url)


@lru_cache(maxsize=1024)
def _sanitize_hierarchical_url(url: str) -> str:
    """Cached, because a wait describes each of its blockers after every event."""
    position = match[0] if (match := _SOURCE_POSITION.search(url)) else ""
    base, _, _ = _split_url(remove_credentials(url.removesuffix(position)))
    return _PATH_PARAMETERS.sub("", base) + position


def mask_url(url: str) -> str:
    """Return `url` with a digest in place of each value, so that distinct URLs stay distinct.

    Credentials are removed. The path, a hash route and parameter names are kept. Masking a masked
    URL changes nothing.
    """
    if scheme := _OPAQUE_SCHEME.match(url):
        payload = url[scheme.end() :]
        return url if _DIGEST.fullmatch(payload) else f"{scheme[0]}~{compute_digest(url)}"
    base, query, fragment = _split_url(remove_credentials(url))
    route = get_hash_route(url)
    return (
        re.sub(r"(;)([^/;]*)", _mask_parameter, base)
        + re.sub(r"(^.|&)([^&]*)", _mask_parameter, query)
        + route
        + re.sub(r"(^[^=]|[&#]|^(?==))([^&#]*)", _mask_parameter, fragment.removeprefix(route))
    )


def compute_digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def _split_url(url: str) -> tuple[str, str, str]:
    """Split `url` into its base, `?query` and `#fragment`, without normalizing them."""
    match = _URL_PARTS.fullmatch(url)
    assert match
    return match[1], match[2] or "", match[3] or ""


def _mask_parameter(match: re.Match[str]) -> str:
    delimiter, parameter = match.groups()
    name, equals, value = parameter.partition("=")
    # Without a value, the name may be a token. Trailing `=` signs are base64 padding.
    has_value = _mask_value(value) not in ("", _mask_value("="))
    if not (has_value and _PARAMETER_NAME.fullmatch(name)):
        name = _mask_value(name)
    return f"{delimiter}{name}{equals}{_mask_value(value)}"


def _mask_value(value: str) -> str:
    if not value or _DIGEST.fullmatch(value):
        return value
    return f"~{compute_digest(unquote_plus(value))}"
