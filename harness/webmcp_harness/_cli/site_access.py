"""Parses the options for authentication and networking. No error message contains a secret."""

import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from .._errors import UsageError
from .._utils.files import read_json, read_lines
from .._utils.urls import get_origin, is_http_url, parse_url
lazy from .._page.headers import validate_headers

_CONTEXT_OPTIONS = ("storage_state", "auth", "proxy", "ignore_https_errors")
"""The settings that can be applied only when a context is created."""


class AccessSettings(NamedTuple):
    """The fields of `Settings` that concern access to a site."""

    connect: str | None
    reuse_context: bool
    storage_state: Path | None
    header: list[str] | None
    auth: str | None
    proxy: str | None
    ignore_https_errors: bool
    viewport: str | None


class SiteAccess:
    def __init__(self, settings: AccessSettings) -> None:
        self._reuses_context = settings.reuse_context
        if settings.reuse_context:
            _validate_context_reuse(settings)
        self.headers = _parse_headers(settings.header or [])
        self._credentials = _parse_auth(settings.auth) if settings.auth is not None else None
        self._options: dict[str, Any] = {"ignore_https_errors": settings.ignore_https_errors}
        if settings.storage_state is not None:
            self._options["storage_state"] = _read_storage_state(settings.storage_state)
        if settings.proxy is not None:
            self._options["proxy"] = _parse_proxy(settings.proxy)
        if settings.viewport is not None:
            self._options["viewport"] = _parse_viewport(settings.viewport)

    def get_context_options(self, url: str) -> dict[str, Any]:
        """Return the keyword arguments of `new_context` for a visit to `url`."""
        credentials = _get_url_credentials(url) or self._credentials
        if not (credentials and is_http_url(url)):
            return self._options
        if self._reuses_context:
            raise UsageError("--reuse-context cannot be used with a password in the URL.")
        return {**self._options, "http_credentials": {**credentials, "origin": get_origin(url)}}


def _validate_context_reuse(settings: AccessSettings) -> None:
    if settings.connect is None:
        raise UsageError("--reuse-context needs --connect with a CDP endpoint.")
    for name in _CONTEXT_OPTIONS:
        if getattr(settings, name):
            option = f"--{name.replace('_', '-')}"
            raise UsageError(f"{option} needs a new context, so omit it or --reuse-context.")


def _expand_argument(option: str, argument: str) -> list[str]:
    """Return the lines of `@FILE`, or else `argument` itself."""
    if not argument.startswith("@"):
        return [argument]
    if lines := list(read_lines(Path(argument[1:])).values()):
        return lines
    raise UsageError(f"{option} {argument}: the file is empty, or has only comments.")


def _parse_headers(arguments: list[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for argument in arguments:
        for line in _expand_argument("--header", argument):
            name, colon, value = map(str.strip, line.partition(":"))
            if not colon:
                raise UsageError("--header needs a colon, as in --header 'X-Api-Key: value'.")
            name = next((known for known in headers if known.lower() == name.lower()), name)
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
    validate_headers(headers)
    return headers


def _parse_auth(argument: str) -> dict[str, str]:
    lines = _expand_argument("--auth", argument)
    if len(lines) != 1 or ":" not in lines[0]:
        raise UsageError("--auth needs USER:PASSWORD, or @FILE with that as its one line.")
    username, _, password = lines[0].partition(":")
    return {"username": username, "password": password}


def _get_url_credentials(url: str) -> dict[str, str]:
    parsed = parse_url(url)
    if not (parsed and (parsed.username or parsed.password)):
        return {}
    return {"username": unquote(parsed.username), "password": unquote(parsed.password)}


def _parse_proxy(argument: str) -> dict[str, str]:
    url = argument if "://" in argument else f"http://{argument}"
    parsed = parse_url(url)
    if (
        not parsed
        or parsed.protocol not in ("http:", "https:", "socks5:")
        or not parsed.hostname
        or parsed.port == "0"
        or parsed.pathname.strip("/")
    ):
        raise UsageError("--proxy needs an http, https or socks5 URL, such as http://proxy:3128.")
    if parsed.protocol == "socks5:" and parsed.username:
        raise UsageError("Chromium cannot authenticate to a SOCKS proxy: use an HTTP proxy.")
    return {"server": f"{parsed.protocol}//{parsed.host}", **_get_url_credentials(url)}


def _parse_viewport(argument: str) -> dict[str, int]:
    size = re.fullmatch(r"\s*([1-9]\d{0,3})\s*[xX,\u00d7]\s*([1-9]\d{0,3})\s*", argument)
    if not size:
        raise UsageError(
            f"--viewport needs a size up to 9999x9999, such as 390x844, not {argument}."
        )
    return {"width": int(size[1]), "height": int(size[2])}


def _read_storage_state(path: Path) -> dict[str, Any]:
    state = read_json(path)
    # Playwright accepts any object, and the visit would then be unauthenticated.
    if not (isinstance(state, dict) and state.keys() & {"cookies", "origins"}):
        raise UsageError(
            f"{path} is not a storage state: save one with `playwright open --save-storage`."
        )
    return state
