"""The Playwright-only baseline for `webmcp-observe URL`: `python baseline_load.py BROWSER URL`."""

import sys

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=sys.argv[1])
        browser.new_page().goto(sys.argv[2])
        browser.close()
