"""The task graph: which task caused which, which repeat, and what effects they had.

It holds facts only. No threshold of a heuristic is applied here.
"""

from .document import DocumentTasks
from .graph import TaskGraph
from .task import Task

__all__ = ["DocumentTasks", "Task", "TaskGraph"]
