"""Resolves a spec such as `tool-quiet:window=50,100+signal` to heuristic factories."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

import msgspec

from .._errors import UsageError
from . import loader, models
from .auto import Auto
from .base import Heuristic
from .network_idle import NetworkIdle
from .signal import Final, Signal, WithSignal
from .timing import DomContentLoaded, DomQuiet, Fixed, Load, ToolQuiet

HeuristicLike = str | Callable[[], Heuristic]
"""A spec string, or a callable that returns a new heuristic, such as its class."""

BUILT_IN: dict[str, type[Heuristic]] = {
    "auto": Auto,
    "signal": Signal,
    "final": Final,
    "domcontentloaded": DomContentLoaded,
    "load": Load,
    "networkidle": NetworkIdle,
    "fixed": Fixed,
    "dom-quiet": DomQuiet,
    "tool-quiet": ToolQuiet,
    "playwright-mcp": models.PlaywrightMcp,
    "networkidle2": models.NetworkIdle2,
    "chrome-devtools-mcp": models.ChromeDevtoolsMcp,
    "stagehand": models.Stagehand,
    "browser-use": models.BrowserUse,
    "lighthouse": models.Lighthouse,
    "webmcp-evals": models.WebmcpEvals,
    "chromium": models.Chromium,
}
_SIGNAL_SUFFIX = "+signal"
_SPEC_PATTERN = re.compile(
    r"(?P<base>(?P<file>.+\.py):(?P<member>\w+)|[^:]*)(?::(?P<settings>.*))?", re.S
)
_MAX_SWEEP_SIZE = 1000


@dataclass(frozen=True)
class HeuristicFactory:
    """A named heuristic with bound parameters. Calling it returns a new instance."""

    name: str
    constructor: Callable[[], object]
    with_signal: bool = False
    model_of: str | None = None

    def __call__(self) -> Heuristic:
        instance = self.constructor()
        if not isinstance(instance, Heuristic):
            raise TypeError(f"it gives a {type(instance).__name__}, not a Heuristic")
        return WithSignal(instance) if self.with_signal else instance


def create_heuristic(heuristic: HeuristicLike) -> Heuristic:
    """Return a new instance of `heuristic`, for one wait. Raises `UsageError` for a sweep."""
    if not isinstance(heuristic, str):
        return heuristic()
    factory, *others = expand_sweep(heuristic)
    if others:
        raise UsageError(f"{heuristic} is a sweep, which is for compare: give one value here.")
    try:
        return factory()
    except Exception as error:
        raise wrap_heuristic_error(heuristic, error) from error


def wrap_heuristic_error(name: str, error: Exception) -> UsageError:
    """Return a `UsageError` that reports `error` as a failure of the heuristic `name`."""
    return UsageError(f"The heuristic {name} failed: {loader.describe_error(error)}.")


def expand_sweep(heuristic: HeuristicLike) -> list[HeuristicFactory]:
    """Return one factory for each combination of the parameter values in `heuristic`."""
    if isinstance(heuristic, HeuristicFactory):
        return [heuristic]
    if not isinstance(heuristic, str):
        return [
            HeuristicFactory(getattr(heuristic, "__name__", None) or repr(heuristic), heuristic)
        ]
    suffix = _SIGNAL_SUFFIX if heuristic.endswith(_SIGNAL_SUFFIX) else ""
    parts = _SPEC_PATTERN.fullmatch(heuristic.removesuffix(suffix))
    assert parts
    base = parts["base"]
    factory = (
        loader.load_from_file(parts["file"], parts["member"])
        if parts["file"]
        else _find_by_name(base)
    )
    if not callable(factory):
        raise UsageError(f"{base} is not a Heuristic subclass, nor a function that makes one.")
    sweep = _parse_settings(base, factory, parts["settings"]) if parts["settings"] else {}
    combinations = list(itertools.islice(itertools.product(*sweep.values()), _MAX_SWEEP_SIZE + 1))
    if len(combinations) > _MAX_SWEEP_SIZE:
        raise UsageError(
            f"That sweep of {base} is past the limit of {_MAX_SWEEP_SIZE:,} heuristics."
        )
    return [
        HeuristicFactory(
            base + "".join(f":{key}={text}" for key, (text, _) in arguments.items()) + suffix,
            partial(factory, **{key: value for key, (_, value) in arguments.items()}),
            bool(suffix),
            getattr(factory, "model_of", None),
        )
        for arguments in (
            dict(zip(sweep, combination, strict=True)) for combination in combinations
        )
    ]


def expand_sweeps(heuristics: Iterable[HeuristicLike]) -> list[HeuristicFactory]:
    """Apply `expand_sweep` to each of `heuristics`, and keep one factory for each name."""
    specs = [heuristics] if isinstance(heuristics, str) else heuristics
    factories = {factory.name: factory for spec in specs for factory in expand_sweep(spec)}
    return list(factories.values())


def _find_by_name(name: str) -> object:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.endswith(".py"):
        raise UsageError(f"Name the heuristic in {name} too, as in {name}:MyHeuristic.")
    installed = sorted(loader.get_entry_points().names)
    if name not in installed:
        choices = ", ".join([*BUILT_IN, *installed])
        raise UsageError(f"There is no heuristic {name}: choose from {choices}, or FILE.py:NAME.")
    return loader.load_entry_point(name)


def _parse_settings(
    name: str, factory: Callable[..., object], settings: str
) -> dict[str, list[tuple[str, Any]]]:
    """Parse `settings` into the values of each parameter, as (text, converted value) pairs."""
    parameters = _get_parameters(factory)
    sweep = {}
    for setting in re.split(r"[:,](?=[\w-]+=)", settings):
        key, equals, values = setting.partition("=")
        key = key.replace("-", "_")
        if not parameters:
            raise UsageError(f"{name} has no parameters.")
        if not equals or key not in parameters:
            forms = " or ".join(f"{parameter_name}=VALUE" for parameter_name in parameters)
            raise UsageError(f"{name} takes {forms}, not {setting}.")
        sweep[key] = [(text, _convert_value(text, parameters[key])) for text in values.split(",")]
    return sweep


def _get_parameters(factory: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    factory = getattr(factory, "config_class", factory)
    # A class's own signature would be that of `Heuristic.__new__`.
    function = partial(factory.__init__, None) if inspect.isclass(factory) else factory
    try:
        parameters = inspect.signature(function, eval_str=True).parameters
    except NameError:
        parameters = inspect.signature(function).parameters
    return {
        key: parameter for key, parameter in parameters.items() if "VAR_" not in parameter.kind.name
    }


def _convert_value(text: str, parameter: inspect.Parameter) -> object:
    kind = parameter.annotation
    if kind is parameter.empty or isinstance(kind, str):
        kind = type(parameter.default) if isinstance(parameter.default, bool | str) else float
    try:
        value = msgspec.convert(text, kind, strict=False)
    except ValueError, TypeError:
        expected = {float: "a number", int: "a whole number", bool: "true or false"}.get(kind, kind)
        raise UsageError(f"{parameter.name} must be {expected}, not {text!r}.") from None
    if isinstance(value, int | float) and not 0 <= value < inf:
        raise UsageError(f"{parameter.name} must be 0 or more, not {text}.")
    return value
