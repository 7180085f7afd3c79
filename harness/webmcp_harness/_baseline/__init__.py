"""Baseline files, which list the expected tools of each page, for `check` and the assertions."""

from .differences import Difference, describe_differences, find_differences
from .file import Baseline
from .records import ToolRecord, create_records

__all__ = [
    "Baseline",
    "Difference",
    "ToolRecord",
    "create_records",
    "describe_differences",
    "find_differences",
]
