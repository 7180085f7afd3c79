"""Builds the benchmark apps, prints their URLs, and serves them until Ctrl-C."""

import argparse
import signal
from contextlib import ExitStack, suppress

from benchmarks.apps import FRAMEWORK_APPS, PRODUCTION_APPS


def main() -> None:
    apps = {app.name: app for app in (*PRODUCTION_APPS, *FRAMEWORK_APPS)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        choices=apps,
        metavar="NAME",
        help="%(choices)s; by default the production apps",
    )
    selected_apps = [apps[name] for name in parser.parse_args().names] or PRODUCTION_APPS

    # SIGTERM must also stop the servers' processes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for app in selected_apps:
            print(f"{app.name:15} {stack.enter_context(app.serve())}")
            print("  after load:", *sorted(app.expected_tools), flush=True)
            if route := app.route_change:
                print(f"  after {route.tool_name}:", *sorted(route.expected_tools), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
