"""Models of other systems' heuristics, each of one version. None runs that system's code."""

from .browser_use import BrowserUse
from .chrome_devtools_mcp import ChromeDevtoolsMcp
from .chromium import Chromium
from .lighthouse import Lighthouse
from .playwright_mcp import PlaywrightMcp
from .puppeteer import NetworkIdle2
from .stagehand import Stagehand
from .webmcp_evals import WebmcpEvals

__all__ = [
    "BrowserUse",
    "ChromeDevtoolsMcp",
    "Chromium",
    "Lighthouse",
    "NetworkIdle2",
    "PlaywrightMcp",
    "Stagehand",
    "WebmcpEvals",
]
