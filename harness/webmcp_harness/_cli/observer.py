"""The observer that commands use."""

from typing import Unpack

from .._models import Snapshot
from .._observer.options import WaitOptions
from .._utils.urls import remove_credentials
from ..async_api import Observer


class CommandObserver(Observer):
    async def goto(self, url: str, **options: Unpack[WaitOptions]) -> Snapshot:
        # The context supplies the credentials. In the URL, they make relative `fetch` calls throw.
        return await super().goto(remove_credentials(url), **options)
