"""Computes the outcome of each heuristic and agent on one recorded step."""

from collections.abc import Collection, Iterator, Sequence

from .._heuristics.base import Ready, Waiting
from .._heuristics.loader import describe_error
from .._heuristics.registry import HeuristicFactory
from .._utils.urls import sanitize_url
from .replay import Replay, ReplayResult
from .results import Outcome, Run
from .steps import Step, ToolSet


def score_step(step: Step, path: str | None, factories: Sequence[HeuristicFactory]) -> Run:
    """Replay `factories` on `step`, which is from the trace file `path`, and score its marks."""
    outcomes: list[Outcome] = []
    if not step.unscored:
        outcomes += filter(None, (_replay_heuristic(factory, step) for factory in factories))
        outcomes += _score_marks(step, {factory.name for factory in factories})
    action, target = step.watching.action, step.watching.target
    called_tool = step.call.tool_name if step.call else target if action == "call" else None
    return Run(
        url=sanitize_url(step.url),
        page=step.page_name,
        after=action or step.wait.reason,
        call=called_tool,
        selector=target if action in ("click", "fill") else None,
        trace=path,
        latency_ms=step.watching.latency,
        cpu_slowdown=step.watching.cpu_slowdown,
        tools=_get_tool_names(step.expected_tools),
        settled_ms=round(step.settled_at - step.wait.t, 1),
        unscored=step.unscored,
        caveat=step.caveat,
        outcomes=outcomes,
    ).attach_step(step)


def _replay_heuristic(factory: HeuristicFactory, step: Step) -> Outcome | None:
    """Return None if `step` lacks the DOM changes that the heuristic needs."""
    try:
        heuristic = factory()
        if heuristic.watches_dom and not step.has_dom_changes:
            return None
        replay = Replay(step, heuristic)
        return _create_outcome(factory.name, step, replay.run()).attach_intervals(replay.intervals)
    except (Exception, SystemExit) as error:
        return Outcome(heuristic=factory.name, error=describe_error(error))


def _score_marks(step: Step, heuristic_names: Collection[str]) -> Iterator[Outcome]:
    for agent in filter(None, dict.fromkeys([*step.marks, step.watching.agent])):
        name = f"{agent} (agent)" if agent in heuristic_names else agent
        if agent not in step.marks:
            end = step.events[-1].t
            result = ReplayResult(end, end, Waiting(["the agent to return"]), ToolSet())
            yield _create_outcome(name, step, result)
            continue
        mark, tools = step.marks[agent]
        if mark.error:
            yield Outcome(heuristic=name, error=mark.error)
        else:
            yield _create_outcome(name, step, ReplayResult(mark.asked, mark.t, Ready(), tools))


def _create_outcome(name: str, step: Step, result: ReplayResult) -> Outcome:
    decision = result.decision
    ready_ms = round(result.ready_at - step.wait.t, 1)
    looked_ms = round(result.listed_at - step.wait.t, 1)
    if isinstance(decision, Waiting):
        return Outcome(
            heuristic=name,
            unscored="the recording ended before the wait",
            # With no wake time, nothing on the idle page ends the wait before its deadline.
            verdict="timeout" if decision.wake_at is None else None,
            ready_ms=ready_ms,
            looked_ms=looked_ms,
            blockers=list(decision.blockers),
        )
    complete = result.tools == step.expected_tools
    stale = _get_tool_names(result.tools - step.expected_tools)
    return Outcome(
        heuristic=name,
        complete=complete,
        verdict=decision.verdict,
        ready_ms=ready_ms,
        looked_ms=looked_ms,
        delay_ms=round(max(result.listed_at - step.settled_at, 0), 1) if complete else None,
        missed=sorted(set(_get_tool_names(step.expected_tools - result.tools)).difference(stale)),
        stale=stale,
        blockers=list(decision.blockers),
    )


def _get_tool_names(tools: ToolSet) -> list[str]:
    return sorted({name for name, _ in tools})
