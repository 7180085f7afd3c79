"""The package's exceptions. Each message is one sentence that names the cause."""


class HarnessError(Exception):
    """The base class of every exception of this package."""


class UsageError(HarnessError, ValueError):
    """An argument, an option or an input file is wrong."""


class AmbiguousToolError(UsageError):
    """Several frames have a tool of that name, and no frame was given."""


class BrowserError(HarnessError):
    """No browser was found, or it could not start."""


class PageError(HarnessError):
    """The page is unreachable, or it crashed or closed."""


class DownloadError(PageError):
    """The URL is that of a download, and not of a page."""


class WaitTimeoutError(HarnessError, TimeoutError):
    """Raised by `Observer.wait_for_tool()` when the tool is not registered within `timeout`."""


class LimitError(HarnessError):
    """A value exceeds one of the limits in docs/limits.md."""


class CallFailedError(HarnessError):
    """Raised by `CallResult.raise_for_status()`."""
