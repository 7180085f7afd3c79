"""Runs benchmarks and prints the tables of docs/benchmarks.md."""

import argparse
from importlib import import_module

from benchmarks.apps import FRAMEWORK_APPS, PRODUCTION_APPS
from benchmarks.options import Options

_BENCHMARKS = (
    "production",
    "frameworks",
    "silent",
    "ablation",
    "declared",
    "speed",
    "probe",
    "overhead",
    "serve_memory",
    "scale",
    "check",
    "audit",
    "lab",
    "agents",
    "replay",
    "mcp_servers",
    "signal_gain",
)


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a positive integer, not {text!r}")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", choices=_BENCHMARKS, metavar="NAME", help="%(choices)s")
    parser.add_argument("--quick", action="store_true", help="use small samples, as a smoke test")
    parser.add_argument(
        "--app",
        action="append",
        default=[],
        choices=[app.name for app in (*PRODUCTION_APPS, *FRAMEWORK_APPS)],
        metavar="APP",
        help="measure only this app (repeatable): %(choices)s",
    )
    parser.add_argument(
        "--count", type=parse_count, help="the number of loads per app, or of generated pages"
    )
    parser.add_argument("--seed", type=int, help="the seed of the generated pages")
    parser.add_argument(
        "--jobs", type=parse_count, default=6, help="generated pages at once (default: %(default)s)"
    )
    parser.add_argument("--record", action="store_true", help="replace ablation's cached traces")
    parser.add_argument("--minutes", type=parse_count, help="the duration of serve_memory")
    arguments = parser.parse_args()
    options = Options(
        arguments.quick,
        arguments.app,
        arguments.count,
        arguments.seed,
        arguments.jobs,
        arguments.record,
        arguments.minutes,
    )

    for name in arguments.names or _BENCHMARKS:
        print(f"\n## {name}\n\n| Workload | Result | Target |\n|---|---|---|", flush=True)
        for workload, result, target in import_module(f"benchmarks.{name}").run_benchmark(options):
            print(f"| {workload} | {result} | {target} |", flush=True)


if __name__ == "__main__":
    main()
