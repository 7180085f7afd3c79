import asyncio
import gc

from webmcp_harness._page.driver import SyncDriver, run_sync


def test_scheduled_wake_ends_the_sleep_without_a_warning(attach, recwarn):
    page = attach().page
    driver = SyncDriver(page)
    asyncio.get_running_loop().call_soon(driver.wake)
    run_sync(driver.sleep(3_600_000))
    page.evaluate("1")
    gc.collect()
    assert [str(entry.message) for entry in recwarn if entry.category is RuntimeWarning] == []
