"""Builds the list of pages that `check` visits."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

from .._check import PageTarget
from .._errors import UsageError
from .._utils.files import read_lines
from .._utils.urls import sanitize_url
from .targets import resolve_target


def list_pages(arguments: list[str], file: Path | None, base_url: str | None) -> list[PageTarget]:
    """Return the pages of `arguments` and then of `file`, without duplicates."""
    base_url = base_url and resolve_target(base_url)
    pages: dict[str, PageTarget] = {}
    for listed_at, text in _iterate_entries(arguments, file):
        try:
            url = _resolve_entry(text, base_url)
        except UsageError as error:
            hint = "" if base_url or not text.startswith("/") else " For a path, add --base-url."
            raise UsageError(f"{listed_at}: {error}{hint}") from None
        pages.setdefault(url, PageTarget(url, listed_at))
    if not pages:
        raise UsageError(f"{file} lists no URLs." if file else "Give URLs, or --urls FILE.")
    return list(pages.values())


def select_shard(pages: list[PageTarget], shard: str) -> list[PageTarget]:
    """Return every Nth page for `I/N`, which spreads a slow section over all shards."""
    numbers = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise UsageError(f"--shard needs I/N with I from 1 to N, such as 2/4, not {shard}.")
    return pages[int(numbers[1]) - 1 :: int(numbers[2])]


def _iterate_entries(arguments: list[str], file: Path | None) -> Iterator[tuple[str, str]]:
    yield from ((f"URL {number}", text) for number, text in enumerate(arguments, start=1))
    for number, line in read_lines(file).items() if file else ():
        yield f"{file}:{number}", re.sub(r"\s+#.*", "", line)


def _resolve_entry(text: str, base_url: str | None) -> str:
    if not base_url or re.match(r"[\w+.-]+:", text):
        return resolve_target(text)
    try:
        url = urljoin(base_url, text)
    except ValueError:
        raise UsageError(f"{sanitize_url(f'http:{text}')!r} is not a valid URL.") from None
    return resolve_target(url)
