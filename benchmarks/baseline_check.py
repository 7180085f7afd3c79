"""The Playwright-only baseline for `check`: `python baseline_check.py URL_FILE JOB_COUNT STATE`.

Prints the tool count of each page.
"""

import asyncio
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import async_playwright

from webmcp_harness import launch_options


async def main(urls: list[str], job_count: int, load_state: Any) -> None:
    remaining_urls = iter(urls)
    async with async_playwright() as playwright:
        options = launch_options(playwright, engine="native", sandbox=False)
        browser = await playwright.chromium.launch(**options)

        async def run_worker() -> None:
            for url in remaining_urls:
                async with await browser.new_context() as context:
                    page = await context.new_page()
                    await page.goto(url, wait_until=load_state)
                    print(len(await page.webmcp.tools()))

        await asyncio.gather(*(run_worker() for _ in range(job_count)))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).read_text().split(), int(sys.argv[2]), sys.argv[3]))
