"""Finds the pages of a site, from its links and its sitemap."""

import asyncio
import mimetypes
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote
from xml.etree import ElementTree

lazy from playwright.async_api import Page

from .._page.driver import AsyncDriver
from .._page.playwright_error import PlaywrightError
from .._sources.fetcher import Fetcher
from .._utils.urls import get_hash_route, get_origin, is_http_url, mask_url, parse_url
from .report import PageTarget

_LINK_SELECTOR = ":is(a, area)[href]:not([download], [data-method], [data-turbo-method])"
"""An attribute that overrides the method marks a link that changes something."""
_READ_LINKS = """(links) => links.map((link) => [
  URL.parse(link.getAttribute("href"), link.baseURI)?.href ?? "",
  [link.textContent, link.ariaLabel, link.title, link.querySelector("img")?.alt].join(" "),
])"""
_LOGOUT = re.compile(
    r"(?<![a-z])(?:log|sign)(?:[\W_]{0,3}me)?[\W_]{0,3}(?:out|off)(?![a-z])"
    r"|(?:end|destroy)[\W_]?session|sessions?[\W_](?:end|destroy)"
    r"|abmelden|ausloggen|d[ée]connexion|d[ée]connecter|cerrar[\W_]sesi[óo]n|uitloggen"
    r"|ログアウト|退出|登出|로그아웃|выйти"
)
_PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cgi|pl)\Z", re.IGNORECASE)
_MEDIA_TYPES = mimetypes.MimeTypes()
"""Python's own table, which is the same on every machine."""
_READ_TIMEOUT_SECONDS = 5
_MAX_SITEMAPS = 20


class Crawler:
    """Searches breadth first, so the same pages are chosen however many are checked at once."""

    def __init__(
        self, seeds: Sequence[PageTarget], max_pages: int, headers: Mapping[str, str]
    ) -> None:
        self._seed_urls = {get_origin(seed.url): seed.url for seed in seeds}
        self._headers = {get_origin(seed.url): headers for seed in seeds}
        self._known_urls = {_normalize_url(seed.url) for seed in seeds}
        self._remaining_count = max_pages - len(seeds)
        self._links: dict[PageTarget, list[tuple[str, str]]] = {}
        self._sitemap_urls: dict[str, list[str]] = {}
        self._logout_urls: set[str] = set()
        self.skipped_count = 0
        """The number of pages that were found beyond `max_pages`."""

    async def collect_links(self, page: Page, target: PageTarget) -> None:
        """Read the links of `page`, which has loaded `target`, and its origin's sitemap."""
        origin = get_origin(page.url)
        # A page of an origin that a redirect leads to must not get the user's headers and password.
        if not is_http_url(page.url) or origin not in self._seed_urls:
            return
        self._known_urls.add(_normalize_url(page.url))
        links: list[list[str]] = []
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_READ_TIMEOUT_SECONDS):
                links = await page.locator(_LINK_SELECTOR).evaluate_all(_READ_LINKS)
        self._logout_urls |= {_normalize_url(url) for url, text in links if _is_logout(text)}
        found = [(url, f"linked from {mask_url(target.url)}") for url, _ in links]
        if origin not in self._sitemap_urls:
            self._sitemap_urls[origin] = []
            fetcher = Fetcher(page, AsyncDriver(), self._headers)
            self._sitemap_urls[origin] = await _read_sitemaps(fetcher, origin)
        self._links[target] = [(url, source) for url, source in found if get_origin(url) == origin]

    def get_next_targets(self, visited: Iterable[PageTarget]) -> list[PageTarget]:
        """Return the new pages that `visited` link to, and then those of the sitemaps."""
        candidates = [link for target in visited for link in self._links.pop(target, ())]
        for origin, urls in sorted(self._sitemap_urls.items()):
            candidates += ((url, "sitemap") for url in urls if get_origin(url) == origin)
            urls.clear()
        targets = []
        for link, source in candidates:
            url = _normalize_url(link)
            if url in self._known_urls or url in self._logout_urls or not _is_safe_page(url):
                continue
            self._known_urls.add(url)
            targets.append(PageTarget(self._add_credentials(url), source, is_crawled=True))
        selected = targets[: max(self._remaining_count, 0)]
        self._remaining_count -= len(selected)
        self.skipped_count += len(targets) - len(selected)
        return selected

    def _add_credentials(self, url: str) -> str:
        """Give `url` the user name and password of the listed URL that has its origin."""
        seed = parse_url(self._seed_urls[get_origin(url)])
        if not (seed and (seed.username or seed.password)):
            return url
        return url.replace("://", f"://{seed.username}:{seed.password}@", 1)


def _normalize_url(url: str) -> str:
    """Remove the credentials of `url`, and its fragment unless that is a route."""
    if not (parsed := parse_url(url)) or not is_http_url(url):
        return url
    fragment = parsed.hash if get_hash_route(url).strip("#!/") else ""
    return f"{parsed.origin}{parsed.pathname}{parsed.search}{fragment}"


def _is_logout(text: str) -> bool:
    return bool(_LOGOUT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def _is_safe_page(url: str) -> bool:
    """Whether `url` is neither a file to download nor the end of the session."""
    parsed = parse_url(url)
    if not parsed or _is_logout(unquote(parsed.pathname + parsed.search + parsed.hash)):
        return False
    media_type, encoding = _MEDIA_TYPES.guess_file_type(parsed.pathname)
    return bool(_PAGE_EXTENSION.search(parsed.pathname)) or not (media_type or encoding)


async def _read_sitemaps(fetcher: Fetcher, origin: str) -> list[str]:
    """Return the URLs in /sitemap.xml, in the sitemaps of robots.txt, and in those they index."""
    robots = await fetcher.fetch_text(f"{origin}/robots.txt", origin)
    declared = re.findall(r"(?im)^sitemap:\s*(\S+)", robots.text) if robots else []
    sitemaps, urls = list(dict.fromkeys([*declared, f"{origin}/sitemap.xml"])), []
    for sitemap in sitemaps:
        response = await fetcher.fetch_text(sitemap, origin)
        with suppress(ElementTree.ParseError):
            root = ElementTree.fromstring(response.text.strip() if response else "")
            locations = [(element.text or "").strip() for element in root.iterfind("*/{*}loc")]
            if root.tag.endswith("sitemapindex"):
                sitemaps += locations[: max(_MAX_SITEMAPS - len(sitemaps), 0)]
            else:
                urls += locations
    return urls
