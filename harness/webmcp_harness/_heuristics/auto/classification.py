"""Combines a task's behaviour with what is known of its source code."""

from ..._trace.tasks import DocumentTasks, Task
from ..._utils.urls import sanitize_url
from .config import AutoConfig
from .ruling import Risk

NETWORK_KINDS = frozenset({"request", "body"})
_TIMED_KINDS = frozenset({"timer", "interval", "animation"})


class ClassifiedTask:
    """An unfinished task, with the properties that the rules test."""

    __slots__ = ("analysis", "document", "event", "is_library", "lead_task", "task")

    def __init__(self, task: Task, document: DocumentTasks, config: AutoConfig) -> None:
        self.task = task
        self.event = task.event
        self.document = document
        self.lead_task = task.iteration_start or task
        """The timer or frame that began the task's loop iteration, or else the task itself."""
        self.analysis = document.get_analysis(self.lead_task.event.call_site)
        # In a document with few library call sites, a one-off timer that the application starts
        # through a library counts as application code.
        is_application_timer = (
            self.analysis.has_application_caller
            and self.is_timed
            and not task.repeats
            and document.library_call_site_count < config.min_library_call_sites
        )
        self.is_library = not self.analysis.near_tools and not is_application_timer

    @property
    def is_timed(self) -> bool:
        return self.event.kind in _TIMED_KINDS

    @property
    def is_inert(self) -> bool:
        """Whether its code cannot reach a tool. A task that inert code starts is inert too."""
        if self.event.listener_count > 1:
            return False
        return self.analysis.inert or (
            self.event.kind != "listen" and self.document.get_analysis(self._parent_call_site).inert
        )

    @property
    def is_endless(self) -> bool:
        """Whether it belongs to a loop that cannot stop itself."""
        if self.analysis.endless or self.document.get_analysis(self.event.call_site).endless:
            return True
        task = self.task
        # Much of a loop's work starts in callbacks whose own code shows nothing of the loop.
        if task.loop and (task.repeats or self.iteration_count > 1):
            return any(
                self.document.get_analysis(call_site).endless
                for call_site in task.ancestors
                if call_site in task.loop.call_site_counts
            )
        return False

    @property
    def is_worker_message(self) -> bool:
        """For a message task: whether its label is not a URL, as a socket's or a stream's is."""
        return "://" not in self.event.label

    @property
    def risk(self) -> Risk:
        """The default risk of ignoring the task: lower for library code than the application's."""
        return Risk.LOW if self.is_library else Risk.POSSIBLE

    @property
    def iteration_count(self) -> int:
        """How many tasks its loop has started from its call site so far."""
        return self.task.loop.call_site_counts[self.event.call_site] if self.task.loop else 0

    @property
    def continues_sequence(self) -> bool:
        """Whether it repeats with no timer in between, as the reads of a stream do."""
        return self.task.repeats and not self.task.tick

    @property
    def sequence_started_at(self) -> float:
        loop = self.task.loop
        return loop.progressed_at if loop and self.continues_sequence else self.event.t

    @property
    def has_registered_tool(self) -> bool:
        return self.event.call_site in self.document.registering_call_sites

    @property
    def cause_led_to_tool(self) -> bool:
        return self._parent_call_site in self.document.registering_call_sites

    @property
    def follows_reply(self) -> bool:
        return self._parent_kind == "reply"

    @property
    def follows_message(self) -> bool:
        return self._parent_kind in ("listen", "reply")

    @property
    def loop_age(self) -> float:
        """The milliseconds from its loop's last progress to the start of its iteration.

        Fast-forwarded time counts, unless the loop makes requests: a server's clock is not skipped.
        """
        loop, lead_task = self.task.loop, self.lead_task
        if not loop:
            return 0
        if loop.uses_network:
            return lead_task.event.t - loop.progressed_at
        return lead_task.page_time - loop.progressed_at_page_time

    @property
    def due_at(self) -> float:
        """The real time at which its delay ends, less what fast-forward has skipped since."""
        return self.task.page_time + self.event.delay - self.document.skipped

    def describe(self) -> str:
        event = self.event
        text = "a WebMCP operation" if event.kind == "polyfill" else event.kind
        if self.is_timed:
            text += f" of {event.delay:,.0f} ms"
        if event.label:
            text += f" ({event.label})"
        if (call_site := self.document.call_sites.get(event.call_site)) and call_site.stack:
            text += f" from {sanitize_url(call_site.stack[0].url)}:{call_site.stack[0].line}"
        return text

    @property
    def _parent_kind(self) -> str:
        parent = self.task.ancestors.get(self._parent_call_site)
        return parent.event.kind if parent else ""

    @property
    def _parent_call_site(self) -> int:
        return next(reversed(self.task.ancestors), -1) or -1
