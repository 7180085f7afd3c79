"""Resolves a command-line argument (a URL, a bare host or a file path) to a URL."""

import ipaddress
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit
lazy from urllib.request import url2pathname

from .._errors import UsageError
from .._utils.urls import parse_url, sanitize_url

_SCHEMES = ("http", "https", "file", "data", "about")
_FILE_PATH = re.compile(r"^[./~\\]|^[A-Za-z]:\\|^[^/.:]*(/[^?#]*)?\.x?html?$", re.IGNORECASE)


def resolve_target(argument: str) -> str:
    text = argument.strip()
    if scheme := re.match(r"([A-Za-z][\w+.-]*)://|(data|about):", text):
        if (scheme[1] or scheme[2]).lower() not in _SCHEMES:
            raise UsageError(
                f"{sanitize_url(text)} is not a web page's URL: use http, https or file."
            )
        if not parse_url(text):
            raise UsageError(f"{sanitize_url(text)!r} is not a valid URL.")
        return text
    if file := _find_file(text):
        return file.resolve().as_uri()
    if _FILE_PATH.match(text) and not text.startswith("localhost"):
        raise UsageError(f"There is no file {sanitize_url(text)}.")
    return f"{_infer_scheme(text)}://{text}"


def get_file_paths(urls: Iterable[str]) -> list[Path]:
    """Return the paths of the `file:` URLs among `urls`."""
    return [Path(url2pathname(urlsplit(url).path)) for url in urls if url.startswith("file:")]


def _infer_scheme(address: str) -> str:
    """Return `http` for a local host or a port other than 443, else `https`."""
    as_http, as_https = parse_url(f"http://{address}"), parse_url(f"https://{address}")
    sanitized = sanitize_url(f"http://{address}").removeprefix("http://")
    if not (as_http and as_https):
        raise UsageError(f"{sanitized!r} is not a valid URL.")
    # The parser omits a scheme's default port, so port 80 shows only under https.
    host, port = as_http.hostname, as_http.port or as_https.port
    # A number alone would be parsed as an IPv4 address.
    if address.isdigit() or not (port or host == "localhost" or re.search(r"[.:]", host)):
        raise UsageError(f"{sanitized} is neither a command, a URL nor a file: see --help.")
    return "http" if _is_local_host(host) or as_https.port else "https"


def _find_file(text: str) -> Path | None:
    try:
        path = Path(text).expanduser()
        return next((file for file in (path, path / "index.html") if text and file.is_file()), None)
    except OSError, RuntimeError:
        return None


def _is_local_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_private
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
