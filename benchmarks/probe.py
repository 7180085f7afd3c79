"""The probe's cost in tight loops: the same page with and without an observer."""

from collections.abc import Iterator
from functools import partial

from benchmarks.environment import open_environment, serve_echo_page
from benchmarks.measurements import Measurement, compare_durations, measure_interleaved
from benchmarks.options import Options
from webmcp_fixtures.server import Server

_LOOPS = {
    "20,000 timers": """new Promise((done) => {
        let count = 0;
        for (let i = 0; i < 20_000; i++) setTimeout(() => ++count === 20_000 && done());
    })""",
    "20,000 timers that are cleared": """{
        for (let i = 0; i < 20_000; i++) clearTimeout(setTimeout(() => {}, 100));
    }""",
    "20,000 `scheduler` tasks": """{
        for (let i = 0; i < 20_000; i++) await scheduler.postTask(() => {});
    }""",
    "20,000 messages": """new Promise((done) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => (data < 20_000 ? port2.postMessage(data + 1) : done());
        port2.postMessage(0);
    })""",
    "100,000 stream reads": """{
        let count = 0;
        const pull = (stream) => (++count < 100_000 ? stream.enqueue(count) : stream.close());
        const reader = new ReadableStream({ pull }).getReader();
        while (!(await reader.read()).done);
    }""",
}


def run_benchmark(options: Options) -> Iterator[Measurement]:
    with (
        Server(serve_echo_page) as server,
        open_environment() as environment,
        environment.open_observer() as observer,
        environment.open_native_page() as plain_page,
    ):
        observer.goto(server.get_url())
        plain_page.goto(server.get_url())
        for name, body in _LOOPS.items():
            pages = observer.page, plain_page
            runs = (partial(page.evaluate, f"async () => {body}") for page in pages)
            observed_ms, plain_ms = measure_interleaved(options.get_count(quick=2, full=15), *runs)
            yield compare_durations(name, observed_ms, plain_ms, 2, "plain Playwright")
