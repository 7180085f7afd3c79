"""Pages with the meta tag: the delay from `toolsAreStable()` to the return of the snapshot.

The shop calls it while an update scope is open, so there the delay starts when that scope ends.
"""

from collections.abc import Iterator
from random import Random
from time import time

from benchmarks.environment import open_environment, serve_in_subprocess
from benchmarks.measurements import Measurement
from benchmarks.observations import Observation, format_observations
from benchmarks.options import Options
from webmcp_fixtures import samples
from webmcp_fixtures.server import Reply, Request

_PAGE = """<!doctype html><meta name="tool-stability" content="pending"><script type="module">
setInterval(() => fetch("/missing"), 100);
for (const [index, ms] of new URLSearchParams(location.search).getAll("ms").entries()) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  document.modelContext.registerTool({name: `t${index}`, description: "A tool.", execute() {}});
}
document.modelContext.toolsAreStable();
</script>"""
_TRACK_DECLARATION = """{
  const recordTime = () => {
    window.declaredAt = performance.timeOrigin + new PerformanceMark("").startTime;
  };
  const {toolsAreStable, beginToolUpdate} = ModelContext.prototype;
  ModelContext.prototype.toolsAreStable = function () {
    recordTime();
    return toolsAreStable.call(this);
  };
  ModelContext.prototype.beginToolUpdate = function () {
    const scope = beginToolUpdate.call(this);
    return {end() { recordTime(); scope.end(); }};
  };
}"""
_SHOP_TOOL_COUNT = 4


def _handle_request(request: Request) -> Reply:
    return Reply(_PAGE) if request.path == "/" else samples.app(request)


def run_benchmark(options: Options) -> Iterator[Measurement]:
    random, load_count = Random(0), options.get_count(quick=3, full=50)
    delay_lists = [random.choices(range(150), k=random.randint(1, 5)) for _ in range(load_count)]
    workloads = {
        "Pages that register in random bursts": [
            ("/?" + "&".join(f"ms={ms}" for ms in delays), len(delays)) for delays in delay_lists
        ],
        "The sample shop": [("/shop/", _SHOP_TOOL_COUNT)] * load_count,
    }
    with serve_in_subprocess(_handle_request) as server, open_environment() as environment:
        for workload, pages in workloads.items():
            observations = []
            for path, tool_count in pages:
                with environment.open_observer() as observer:
                    observer.page.add_init_script(_TRACK_DECLARATION)
                    snapshot = observer.goto(server.get_url(path))
                    delay_ms = time() * 1000 - observer.page.evaluate("declaredAt")
                is_complete = len(snapshot.tools) == tool_count
                observations.append(Observation(delay_ms if is_complete else None))
            target = "all complete, median at most 15 ms"
            yield Measurement(workload, format_observations(observations), target)
