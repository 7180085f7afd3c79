"""Rewrites the script positions in a text to those of the original sources."""

import base64
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin

from .._observer.core import ObserverCore
from .._utils.urls import get_origin, sanitize_url
from .fetcher import Fetcher
from .source_map import find_original_position

_POSITION = re.compile(r"(https?://\S{1,2000}):(\d{1,7}):(\d{1,8})")
_MAP_COMMENT = re.compile(r"//[#@] ?sourceMappingURL=([^\s'\"`]+)\s*(?://.*\s*)*\Z")
_MAX_POSITIONS = 10


class SourceResolver:
    """Fetches a script's source map when a position in that script is first resolved."""

    def __init__(
        self, core: ObserverCore, headers_by_origin: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._core = core
        self._fetcher = Fetcher(core.connection.page, core.connection.driver, headers_by_origin)
        self._maps: dict[str, Any] = {}
        self._positions: dict[str, str] = {}

    async def resolve_positions(self, text: str) -> str:
        """Replace each `url:line:column` in `text` that a source map covers."""
        for match in list(_POSITION.finditer(text))[:_MAX_POSITIONS]:
            if match[0] not in self._positions:
                source_map = await self._get_map(match[1])
                position = find_original_position(source_map, int(match[2]), int(match[3]))
                self._positions[match[0]] = ":".join(map(str, position)) if position else match[0]
        return _POSITION.sub(lambda match: self._positions.get(match[0], match[0]), text)

    async def _get_map(self, url: str) -> Any:
        if url not in self._maps:
            self._maps[url] = None
            # A stack is the page's text, so only the scripts that the browser loaded are fetched.
            matches = [
                loaded
                for loaded in self._core.get_source_urls()
                if url in (loaded, sanitize_url(loaded))
            ]
            with suppress(ValueError, RecursionError):
                self._maps[url] = await self._fetch_map(matches[0]) if matches else None
        return self._maps[url]

    async def _fetch_map(self, script_url: str) -> Any:
        origin = get_origin(script_url)
        if not (script := await self._fetcher.fetch_text(script_url, origin)):
            return None
        comment = _MAP_COMMENT.search(script.text)
        reference = script.headers.get("sourcemap") or (comment[1] if comment else "")
        if reference.startswith("data:"):
            media_type, _, data = reference.partition(",")
            is_base64 = media_type.endswith(";base64")
            return json.loads(base64.b64decode(data) if is_base64 else unquote(data))
        response = reference and await self._fetcher.fetch_text(
            urljoin(script_url, reference), origin
        )
        return json.loads(response.text.removeprefix(")]}'")) if response else None
