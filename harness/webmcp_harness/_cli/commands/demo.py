import asyncio

from ..settings import AsJson, Settings
lazy from ..demo_scenarios import run_demo


def demo(settings: Settings, as_json: AsJson = False) -> None:
    """Run the harness on the bundled sample sites. Needs no network."""
    asyncio.run(run_demo(settings, as_json))
