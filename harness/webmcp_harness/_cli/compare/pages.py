"""Describes the pages to record: the user's URLs, the sample sites and generated pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webmcp_fixtures import generated

from ..._lab.actions import Action, Call, Click, Fill
from ..._utils.urls import sanitize_url
from ..demo_scenarios import SCENARIOS

_GENERATED_ACTIONS: dict[str | None, Sequence[Action]] = {
    None: (),
    "click": (Click(generated.CONTROL_SELECTOR),),
    "fill": (Fill(generated.CONTROL_SELECTOR, "kettle"),),
}


class PageSpec(NamedTuple):
    name: str
    """The page's name in results."""
    url: str
    actions: Sequence[Action] = ()


def describe_urls(urls: Sequence[str], actions: Sequence[Action]) -> Iterator[PageSpec]:
    """Names omit queries, so URLs that differ only in those get a serial number."""
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for url in urls:
        if url not in names:
            counts[name := sanitize_url(url)] += 1
            names[url] = name if counts[name] == 1 else f"{name} ({counts[name]})"
        yield PageSpec(names[url], url, actions)


def describe_samples(base_url: str) -> Iterator[PageSpec]:
    for scenario in SCENARIOS:
        # A call that opens a consent dialog would never end.
        calls = [] if scenario.consent_button else [Call(*call) for call in scenario.calls.items()]
        yield PageSpec(scenario.path, base_url + scenario.path, calls)


def describe_generated(base_url: str, seed: int, count: int) -> Iterator[PageSpec]:
    """Every second page has a click or typing after its load."""
    variants = generated.generate(seed, count), generated.generate_interactive(seed, count)
    for index in range(count):
        page = variants[index % 2][index // 2]
        yield PageSpec(page.path, base_url + page.path, _GENERATED_ACTIONS[page.action])
