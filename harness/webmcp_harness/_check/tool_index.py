"""The distinct tools of a site, each with the pages that have it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from .._baseline import ToolRecord


class IndexedTool(NamedTuple):
    record: ToolRecord
    pages: list[str]


class ToolIndex:
    def __init__(self) -> None:
        self._tools: dict[tuple[str, str], IndexedTool] = {}

    def add_page(self, url: str, records: Iterable[ToolRecord]) -> None:
        for record in records:
            key = record["name"], json.dumps(record, sort_keys=True)
            self._tools.setdefault(key, IndexedTool(record, [])).pages.append(url)

    def get_tools(self) -> list[IndexedTool]:
        """Return the tools by name. A name is repeated if pages define it differently."""
        return [self._tools[key] for key in sorted(self._tools)]
