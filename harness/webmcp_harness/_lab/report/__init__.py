"""Self-contained HTML pages. They are readable without their script, which zooms and filters."""

from .pages import write_report, write_timeline

__all__ = ["write_report", "write_timeline"]
