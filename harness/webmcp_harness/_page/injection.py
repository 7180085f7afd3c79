"""Builds the script that each document runs before its own: `polyfill/injected.js`."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class ScriptOptions:
    """Documented in polyfill/harness/options.d.ts."""

    observer: str = field(default_factory=lambda: uuid.uuid4().hex)
    legacy: bool = False
    draft: bool = False
    late: bool = False


def build_script(options: ScriptOptions) -> str:
    return f"((HARNESS_OPTIONS) => {{{_read_bundle()}}})({json.dumps(asdict(options))})"


@cache
def _read_bundle() -> str:
    return (files("webmcp_harness") / "bundles" / "injected.js").read_text(encoding="utf-8")
