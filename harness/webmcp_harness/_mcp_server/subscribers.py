"""Sends `tools/list_changed` notifications, in both protocol versions."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NoReturn

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.subscriptions import SUBSCRIPTION_ID_META_KEY


class Subscribers:
    """Replaces the SDK's `ListenHandler`, whose queue lets a result precede its notification."""

    def __init__(self) -> None:
        self._senders: set[Callable[[], Awaitable[None]]] = set()
        self._send_lock = asyncio.Lock()

    async def notify(self) -> None:
        """Send the notification to every subscriber, and wait until it is sent."""
        async with self._send_lock:
            for send in list(self._senders):
                await send()

    async def on_initialized(self, context: ServerRequestContext, _: object) -> None:
        """Subscribe the client of `context`. With the handshake protocol, that is implicit."""
        self._senders = {context.session.send_tool_list_changed}

    async def on_listen(
        self, context: ServerRequestContext, params: types.SubscriptionsListenRequestParams
    ) -> NoReturn:
        """Subscribe the client as `params` requests, until it cancels the request."""
        meta: dict[str, Any] = {SUBSCRIPTION_ID_META_KEY: context.request_id}
        tools_list_changed = params.notifications.tools_list_changed or None
        send = partial(context.session.send_notification, related_request_id=context.request_id)
        notification = types.ToolListChangedNotification(
            params=types.NotificationParams(_meta=meta)
        )
        sender = partial(send, notification)
        acknowledgement = types.SubscriptionsAcknowledgedNotificationParams(
            notifications=types.SubscriptionFilter(tools_list_changed=tools_list_changed),
            _meta=meta,
        )
        try:
            async with self._send_lock:
                await send(types.SubscriptionsAcknowledgedNotification(params=acknowledgement))
                if tools_list_changed:
                    self._senders.add(sender)
            while True:
                await asyncio.Event().wait()
        finally:
            self._senders.discard(sender)
