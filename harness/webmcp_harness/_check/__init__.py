"""Visits pages, reports findings about their tools, and compares them with a baseline.

Nothing here depends on the command line: the caller supplies the observers and shows the report.
"""

from .report import Finding, PageReport, PageTarget, Report
from .runner import CheckRunner

__all__ = ["CheckRunner", "Finding", "PageReport", "PageTarget", "Report"]
