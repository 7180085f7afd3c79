"""Playwright's errors, without loading the API that the user has not chosen: each loads slowly."""

import sys

if "playwright.sync_api" in sys.modules:
    from playwright.sync_api import Error as PlaywrightError
    from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
else:
    from playwright.async_api import Error as PlaywrightError
    from playwright.async_api import TimeoutError as PlaywrightTimeoutError

__all__ = ["PlaywrightError", "PlaywrightTimeoutError", "is_target_closed_error"]


def is_target_closed_error(error: PlaywrightError) -> bool:
    """Playwright does not export this error's class."""
    return type(error).__name__ == "TargetClosedError" or "has been closed" in error.message
