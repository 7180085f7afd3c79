"""The pages on which the lab is measured, and from which its corpus is recorded."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from benchmarks.apps import App
from benchmarks.environment import serve_in_subprocess
from webmcp_fixtures import app as fixtures_app
from webmcp_harness import lab
from webmcp_harness._cli.compare.pages import PageSpec, describe_generated, describe_samples


@contextmanager
def serve_pages(
    apps: Sequence[App], seed: int, generated_count: int, *, samples: bool = False
) -> Iterator[list[PageSpec]]:
    """Serve `apps`, each with its route change as a call, and generated pages."""
    with ExitStack() as stack:
        base_url = stack.enter_context(serve_in_subprocess(fixtures_app)).get_url("")
        pages = [
            PageSpec(
                app.name,
                stack.enter_context(app.serve()),
                [lab.Call(app.route_change.tool_name, {})] if app.route_change else [],
            )
            for app in apps
        ]
        pages += describe_samples(base_url) if samples else ()
        yield [*pages, *describe_generated(base_url, seed, generated_count)]
