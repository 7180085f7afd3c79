"""The scenarios that `demo` runs on the sample sites."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from playwright.async_api import Browser

from webmcp_fixtures import samples
from webmcp_fixtures.server import Server

from .browser import open_browser
from .output import format_line, format_summary, print_lines, print_result
from .progress import show_status_line
from .session import open_page
from .settings import Settings

_SHORT_HOLD_TIMEOUT_MS = 1500


@dataclass(frozen=True)
class DemoScenario:
    title: str
    path: str
    calls: dict[str, dict[str, Any]] = field(default_factory=dict)
    consent_button: str | None = None
    """The label of the button that the user clicks to answer the call's consent dialog."""
    hold_timeout: int | None = None


SCENARIOS = (
    DemoScenario(
        "A shop that hydrates late and has tools for each route", "/shop/", {"open_cart": {}}
    ),
    DemoScenario(
        "A library whose tools lead to other pages", "/library/", {"open_book": {"id": 2}}
    ),
    DemoScenario(
        "A page that loads skills on demand", "/skills/", {"load_skill": {"skill": "maps"}}
    ),
    DemoScenario(
        "A page that asks for consent", "/consent/", {"delete_account": {}}, consent_button="Deny"
    ),
    DemoScenario(
        "A page that never ends its scope", "/stuck/", hold_timeout=_SHORT_HOLD_TIMEOUT_MS
    ),
)


async def run_demo(settings: Settings, as_json: bool) -> None:
    with Server(samples.app) as server:
        async with open_browser(settings) as browser:
            results = [
                await _run_scenario(browser, settings, scenario, server, quiet=as_json)
                for scenario in SCENARIOS
            ]
    if as_json:
        print(json.dumps(results, indent=2))
    else:
        command = "webmcp-observe localhost:3000", "bold"
        print_lines(format_line("Now try a page of your own: ", command))


async def _run_scenario(
    browser: Browser, settings: Settings, scenario: DemoScenario, server: Server, *, quiet: bool
) -> dict[str, Any]:
    url, button = server.get_url(scenario.path), scenario.consent_button
    settings = replace(settings, hold_timeout=scenario.hold_timeout or settings.hold_timeout)
    async with open_page(browser, settings, url) as observer:
        names_at_load = {tool.name for tool in (await observer.goto(url, heuristic="load")).tools}
    async with open_page(browser, settings, url) as observer:
        with show_status_line(observer, scenario.title):
            snapshot = await observer.goto(url)
        names = [tool.name for tool in snapshot.tools]
        missed = [name for name in names if name not in names_at_load]
        if not quiet:
            print_lines(
                format_line((scenario.title, "bold underline")),
                format_line((", ".join(names), "cyan"), indent=2),
                *format_summary(snapshot, verbose=settings.verbose),
            )
            if missed:
                label = "Waiting for `load` would have missed: ", "red"
                print_lines(format_line(label, ", ".join(missed)))

        results = []
        for name, arguments in scenario.calls.items():
            running_call = await observer.start(name, arguments)
            if button:
                await observer.page.get_by_role("button", name=button).click()
            results.append(await running_call.wait())
            if not quiet:
                note = f"  (the user clicks {button})" if button else ""
                print_lines(format_line((f"> call {name} {json.dumps(arguments)}{note}", "dim")))
                print_result(results[-1], verbose=settings.verbose)
    if not quiet:
        print_lines(format_line())
    calls = [result.to_dict() for result in results]
    return {"snapshot": snapshot.to_dict(), "missedAtLoad": missed, "calls": calls}
