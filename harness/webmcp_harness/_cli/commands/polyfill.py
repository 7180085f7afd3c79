import sys
from typing import Annotated
lazy from importlib.resources import files

import typer


def polyfill(
    types: Annotated[
        bool, typer.Option("--types", help="Print its TypeScript declarations instead.")
    ] = False,
) -> None:
    """Print the polyfill, for a site to load with a <script> tag."""
    name = "webmcp-polyfill.d.ts" if types else "webmcp-polyfill.js"
    sys.stdout.buffer.write((files("webmcp_harness") / "bundles" / name).read_bytes())
    sys.stdout.flush()
