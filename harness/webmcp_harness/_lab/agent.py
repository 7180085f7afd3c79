"""Lets a user's Playwright function navigate, and marks the time at which it returns."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, cast

from .._errors import UsageError
from .._heuristics.loader import describe_error
from .._models import Snapshot
from .._observer.core import ObserverCore
from .._observer.navigation import navigate
from .._observer.options import WaitOptions

Agent = Callable[[Any, str], Awaitable[object]]
"""`async def agent(page, url)` navigates, and returns when it would observe the tools."""


def get_agent_name(agent: object) -> str:
    return getattr(agent, "__name__", None) or type(agent).__name__


def validate_agent(agent: object) -> Agent:
    """Return `agent`. Raises `UsageError` unless it is a coroutine function of two arguments."""
    name = get_agent_name(agent)
    error = UsageError(f"The agent {name} must be declared as `async def {name}(page, url)`.")
    if not inspect.iscoroutinefunction(agent):
        raise error
    try:
        inspect.signature(agent).bind("page", "url")
    except TypeError:
        raise error from None
    return cast(Agent, agent)


async def goto_with_agent(
    core: ObserverCore, agent: Agent, url: str, options: WaitOptions
) -> Snapshot:
    """Like `core.goto`, but `agent` navigates. It is cancelled if it outlasts the wait."""
    connection, initial_document = core.connection, core.connection.frames.main
    tasks: list[asyncio.Task[None]] = []

    def has_navigated() -> bool:
        return connection.frames.main not in (None, initial_document)

    async def run_agent() -> None:
        try:
            await agent(connection.page, url)
            if not has_navigated():
                raise RuntimeError("the agent returned before it had navigated")
        except (Exception, SystemExit) as error:
            await core.mark(get_agent_name(agent), describe_error(error))
        else:
            await core.mark(get_agent_name(agent))

    async def start_agent(deadline: float) -> None:
        tasks.append(task := asyncio.create_task(run_agent()))
        await connection.wait_until(lambda: has_navigated() or task.done(), deadline)
        # The heuristics are scored on this load even if the agent has failed.
        if not has_navigated() and task.done():
            await navigate(connection, url, deadline)

    try:
        return await core.goto(url, options, start_agent)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
