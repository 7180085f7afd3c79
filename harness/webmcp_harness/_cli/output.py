"""Formats snapshots and call results for a terminal. Text from a page is never parsed as markup."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from .._models import CallResult, Diagnostic, Effect, Snapshot, Tool
from .._observer.effects import describe_effect
from .._utils.text import escape_controls, format_count, format_single_line
from .._utils.urls import remove_credentials
from .parameters import list_parameters

_VERDICT_LABELS = {
    "declared": ("declared stable by the page", "green"),
    "inferred": ("inferred stable", "green"),
    "timeout": ("timeout", "yellow"),
}
_ANNOTATION_LABELS = {
    "readOnlyHint": "read-only",
    "untrustedContentHint": "untrusted content",
    "consequentialHint": "consequential",
}
_MAX_STACK_FRAMES = 5
_MAX_EFFECTS = 20
_POSITION = re.compile(r"^\s+at (?!.*<anonymous>:\d+:\d+).*:\d+:\d+")
"""Matches a stack frame of the page. Those of the harness have no file name."""
Span = str | tuple[str, str]
"""Text, or text and its style."""

_console = Console(highlight=False)


def format_line(*spans: Span, indent: int = 0) -> Text:
    """Join `spans`. A long line is wrapped only in a terminal."""
    styled = [(span, "") if isinstance(span, str) else span for span in spans]
    text = Text.assemble(*((escape_controls(content), style) for content, style in styled))
    fits = not _console.is_terminal or text.cell_len + indent <= _console.width
    rows = text.split("\n") if fits else text.wrap(_console, max(_console.width - indent, 20))
    return Text("\n").join(Text(" " * indent) + row for row in rows)


def print_lines(*lines: Text) -> None:
    if _console.is_terminal:
        for line in lines:
            _console.print(line, soft_wrap=True)
    else:
        print(*(line.plain for line in lines), sep="\n", flush=True)


def print_snapshot(snapshot: Snapshot, *, verbose: bool) -> None:
    lines = [format_line((remove_credentials(snapshot.url), "bold")), format_line()]
    for tool in snapshot.tools:
        lines += *_format_tool(tool), format_line()
    print_lines(*lines, *format_summary(snapshot, verbose=verbose))


def format_summary(snapshot: Snapshot, *, verbose: bool) -> Iterator[Text]:
    tool_count = format_count(len(snapshot.tools), "tool") if snapshot.tools else "No tools"
    caveat = ", so the list may be partial" if snapshot.verdict == "timeout" else ""
    duration = f" after {snapshot.waited_ms:,.0f} ms{caveat}"
    yield format_line((tool_count, "bold"), ", ", _VERDICT_LABELS[snapshot.verdict], duration)
    for blocker in snapshot.blockers:
        yield format_line(("still awaited: ", "yellow"), blocker, indent=2)
    yield from format_unawaited(snapshot.pending, snapshot.ignored if verbose else (), indent=2)
    yield from map(_format_diagnostic, snapshot.diagnostics)


def format_unawaited(pending: Sequence[str], ignored: Sequence[str], indent: int) -> Iterator[Text]:
    """List the tasks in `pending`, and then the other tasks in `ignored`."""
    for task in pending:
        yield format_line(("pending: ", "yellow"), task, indent=indent)
    for task in ignored:
        if task not in pending:
            yield format_line((f"ignored: {task}", "dim"), indent=indent)


def print_result(result: CallResult, *, verbose: bool) -> None:
    print_lines(*_format_result(result, verbose))


def _format_result(result: CallResult, verbose: bool) -> Iterator[Text]:
    status = result.status, "green" if result.ok else "red"
    duration = f" in {result.duration_ms:,.0f} ms", "dim"
    yield format_line((result.tool, "bold cyan"), " ", status, duration)
    if result.error:
        yield format_line((f"{result.error.name}: ", "red"), result.error.message, indent=2)
        frames = [
            frame for frame in (result.error.stack or "").splitlines() if _POSITION.search(frame)
        ]
        for frame in frames[:_MAX_STACK_FRAMES]:
            yield format_line((frame.strip(), "dim"), indent=4)
    elif isinstance(result.value, str):
        yield format_line(result.value, indent=2)
    elif result.value is not None or result.status == "completed":
        yield format_line(json.dumps(result.value, indent=2, ensure_ascii=False), indent=2)
    if result.status == "awaiting_submit":
        yield format_line(("The form is filled. Pass --submit to send it.", "yellow"), indent=2)
    yield from _format_effects(result.effects)
    for sign, style, names in (
        ("+", "green", result.added),
        ("-", "red", result.removed),
        ("~", "yellow", result.changed),
    ):
        if names:
            yield format_line((f"{sign} {', '.join(names)}", style), indent=2)
    yield from map(_format_diagnostic, result.diagnostics)
    if result.snapshot:
        yield from format_summary(result.snapshot, verbose=verbose)


def _format_effects(effects: Sequence[Effect]) -> Iterator[Text]:
    counts = Counter(effects)
    for effect, count in list(counts.items())[:_MAX_EFFECTS]:
        has_failed = effect.failed or effect.blocked or (effect.status or 0) >= 400
        style = "red" if has_failed or effect.kind == "console-error" else ""
        label = "later effect: " if effect.after_end else "effect: "
        suffix = f" ({count:,} times)" if count > 1 else ""
        text = format_single_line(describe_effect(effect))
        yield format_line((label, "dim"), (text, style), (suffix, "dim"), indent=2)
    if len(counts) > _MAX_EFFECTS:
        yield format_line((f"and {len(counts) - _MAX_EFFECTS:,} more: see --json", "dim"), indent=2)


def _format_diagnostic(diagnostic: Diagnostic) -> Text:
    return format_line((f"{diagnostic.code}: ", "bold yellow"), diagnostic.message, indent=2)


def _format_tool(tool: Tool) -> Iterator[Text]:
    hints = (hint for hint, is_set in tool.annotations.items() if is_set)
    labels = [_ANNOTATION_LABELS.get(hint, hint) for hint in hints]
    labels += ["form"] if tool.kind == "form" else []
    labels += [] if tool.main_frame else [f"in frame {tool.frame_url}"]
    title = f"  {format_single_line(tool.title)}" if tool.title else ""
    suffix = f"  ({', '.join(labels)})" if labels else ""
    yield format_line((tool.name, "bold cyan"), title, (suffix, "dim"))
    yield format_line(tool.description.strip(), indent=2)
    yield from _format_parameters(tool.input_schema)


def _format_parameters(schema: Any) -> Iterator[Text]:
    parameters = list(list_parameters(schema))
    name_width = min(max((len(parameter.name) for parameter in parameters), default=0), 24)
    for parameter in parameters:
        yield format_line(
            (format_single_line(parameter.name).ljust(name_width), "bold"),
            (f"  {format_single_line(parameter.type)}", "magenta"),
            (", required" if parameter.required else "", "magenta"),
            (
                f"  {format_single_line(parameter.description)}" if parameter.description else "",
                "dim",
            ),
            indent=4,
        )
