"""The servers, browsers and pages that the benchmarks run on."""

import multiprocessing
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from time import perf_counter
from typing import Any, Literal

from playwright.sync_api import Browser, Page, sync_playwright

from webmcp_fixtures.server import App, Reply, Request, Server
from webmcp_harness import launch_options
from webmcp_harness.sync_api import Observer

COMMAND = (sys.executable, "-m", "webmcp_harness")
SAMPLE_PATHS = ("/shop/", "/library/", "/skills/", "/consent/")
LOOPBACK_HOSTS = ("127.0.0.1", "localhost")
LOOPBACK_ONLY_FLAG = "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(
    f", EXCLUDE {host}" for host in LOOPBACK_HOSTS
)
_PAGE = """<!doctype html><title>Tools</title><script>
const query = new URLSearchParams(location.search);
for (let i = 0; i < (query.get("tools") ?? 1); i++) {
  document.modelContext?.registerTool({
    name: `${query.get("prefix") ?? "echo"}${i}`,
    description: `Repeats a text, number ${i}.`,
    inputSchema: {
      type: "object",
      properties: {text: {type: "string", description: `Text ${i}`}, times: {type: "integer"}},
      required: ["text"],
    },
    execute: ({text, times = 1}) => ({text: text.repeat(times)}),
  });
}
for (let i = 0; i < query.get("frames"); i++) {
  document.write(`<iframe src="/?prefix=frame${i}_"></iframe>`);
}
</script>"""


def serve_echo_page(_: Request) -> Reply:
    """A page with the tools `echo0`, `echo1` and so on. Accepts `?tools=N` and `?frames=N`."""
    return Reply(_PAGE)


@contextmanager
def serve_in_subprocess(app: App) -> Iterator[Server]:
    """Serve `app` from a child process, so that it does not share the GIL with the timed code."""
    server = Server(app)
    process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
    process.start()
    try:
        yield server
    finally:
        process.kill()
        server.server_close()


class BenchmarkEnvironment:
    """One browser binary, launched without WebMCP for the harness and with it for Playwright."""

    def __init__(self, polyfill_browser: Browser, native_browser: Browser) -> None:
        self.polyfill_browser = polyfill_browser
        self.native_browser = native_browser

    @contextmanager
    def open_observer(self, **options: Any) -> Iterator[Observer]:
        with self.polyfill_browser.new_context() as context:
            yield Observer.attach(context.new_page(), **options)

    @contextmanager
    def open_native_page(self) -> Iterator[Page]:
        with self.native_browser.new_context() as context:
            yield context.new_page()


@contextmanager
def open_environment() -> Iterator[BenchmarkEnvironment]:
    with sync_playwright() as playwright:

        def launch_browser(engine: Literal["polyfill", "native"]) -> Browser:
            options = launch_options(playwright, engine=engine, sandbox=False)
            options["args"].append(LOOPBACK_ONLY_FLAG)
            return playwright.chromium.launch(**options)

        yield BenchmarkEnvironment(launch_browser("polyfill"), launch_browser("native"))


def map_concurrently[Item, Result](
    function: Callable[[BenchmarkEnvironment, Item], Result], items: Sequence[Item], job_count: int
) -> list[Result]:
    """Call `function` on each item, in `job_count` processes. The results are in no set order."""
    batches = [items[index::job_count] for index in range(min(job_count, len(items)))]
    with ProcessPoolExecutor(job_count) as executor:
        futures = [executor.submit(_map_batch, function, batch) for batch in batches]
        return [result for future in futures for result in future.result()]


def _map_batch[Item, Result](
    function: Callable[[BenchmarkEnvironment, Item], Result], items: Sequence[Item]
) -> list[Result]:
    with open_environment() as environment:
        return [function(environment, item) for item in items]


def run_timed(*command: object, **options: Any) -> tuple[float, str]:
    """Run `command`, and return its duration in seconds and its stdout."""
    start_time = perf_counter()
    process = subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True, **options
    )
    return perf_counter() - start_time, process.stdout
