"""A synchronous wrapper of the MCP SDK's client, connected to `webmcp-observe serve`."""

import asyncio
import os
import queue
import tempfile
from contextlib import ExitStack, asynccontextmanager
from functools import partial

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from .processes import COMMAND

LEGACY, MODERN = "2025-11-25", "2026-07-28"
CHANGED = "notifications/tools/list_changed"
TIMEOUT_SECONDS = 60
NAVIGATION_TOOL = (
    """tool("go", ({url}) => { location.href = url; return new Promise(() => {}); });"""
)


class Agent(ExitStack):
    """Serves `url` with the CLI `options`, and connects to it with `protocol_version`."""

    def __init__(self, protocol_version, url, *options, supports_elicitation=True):
        super().__init__()
        self.protocol_version = protocol_version
        self.received = []
        """The method of each message from the server, or `reply`, in order of arrival."""
        self.changes = queue.Queue()
        self.elicitation_handler = None
        """An async function from an elicitation message to `accept`, `decline` or `cancel`."""
        self._log = self.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        self.portal = self.enter_context(start_blocking_portal())
        self.client = Client(
            self._open_transport([*COMMAND, "serve", url, *map(str, options)]),
            mode="legacy" if protocol_version == LEGACY else "auto",
            elicitation_callback=self._handle_elicitation if supports_elicitation else None,
            read_timeout_seconds=TIMEOUT_SECONDS,
        )
        self.enter_context(self.portal.wrap_async_context_manager(self.client))
        if protocol_version == MODERN:
            listening = self.client.listen(tools_list_changed=True)
            self.enter_context(self.portal.wrap_async_context_manager(listening))

    def list_tools(self):
        return self.portal.call(self.client.list_tools)

    def get_tools(self):
        return {tool.name: tool for tool in self.list_tools().tools}

    def start_call(self, name, arguments=None, **options):
        call = partial(self.client.call_tool, name, arguments, **options)
        return self.portal.start_task_soon(call)

    def call(self, name, arguments=None, **options):
        return self.start_call(name, arguments, **options).result()

    def clear_messages(self):
        self.received.clear()
        self.changes = queue.Queue()

    def wait_for_change(self):
        self.changes.get(timeout=TIMEOUT_SECONDS)

    @property
    def stderr(self):
        return os.pread(self._log.fileno(), 2**24, 0).decode()

    async def _handle_elicitation(self, context, params):
        return types.ElicitResult(action=await self.elicitation_handler(params.message))

    @asynccontextmanager
    async def _open_transport(self, command):
        server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
        send_stream, receive_stream = anyio.create_memory_object_stream()

        async def record_messages(incoming):
            async with send_stream:
                async for item in incoming:
                    self.received.append(getattr(item.message, "method", "reply"))
                    if self.received[-1] == CHANGED:
                        self.changes.put(item)
                    await send_stream.send(item)

        async with stdio_client(server, self._log) as (incoming, outgoing):
            recording = asyncio.create_task(record_messages(incoming))
            try:
                yield receive_stream, outgoing
            finally:
                recording.cancel()


def get_text(result):
    return "\n".join(block.text for block in result.content)


def create_elicitation_handler(action, messages=None):
    """Return an `Agent.elicitation_handler` that replies `action` and appends to `messages`."""

    async def handle(message):
        if messages is not None:
            messages.append(message)
        return action

    return handle
