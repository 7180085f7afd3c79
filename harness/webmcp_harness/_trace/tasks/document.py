"""The tasks of one document."""

from collections.abc import Iterator
from math import inf
from zlib import crc32

from .. import events as ev
from .effects import EffectHistory, combine_keys
from .task import Task

_UNANALYZED = ev.CallSiteAnalyzed(id=0)
_MAX_KEYS = 5000


class DocumentTasks:
    """A document's unfinished tasks, its call sites, and the effects that they have had."""

    def __init__(
        self, opened: ev.DocumentOpened, effects: EffectHistory, skipped_in_wait: float
    ) -> None:
        self.opened = opened
        self.is_reload = False
        """A frame has shown this path before, so this document's work is not new activity."""
        self.pending: dict[int, Task] = {}
        self.last_task_id = 0
        self.tool_set_hash = 0
        self.call_sites: dict[int, ev.CallSite] = {}
        self.analyses: dict[int, ev.CallSiteAnalyzed] = {}
        self.library_call_site_count = 0
        self.registering_call_sites: set[int] = set()
        """The call sites whose tasks, or descendants of those, have registered a tool."""
        self.frame_listener_call_sites: set[int] = set()
        self.posted_labels: set[str] = set()
        """The paths that the document has sent a POST request to."""
        self.absent_tools: dict[str, float] = {}
        """When a loop removed each tool that it is expected to register again."""
        self.skipped = 0.0
        """The time that fast-forward has skipped in this document."""
        self.skipped_in_wait = skipped_in_wait
        """The part of the current wait's `fast_forward` that has passed for this document."""
        self.clock_idle_step = -inf
        """The step at which fast-forward last found no timer to run."""
        self._effects = effects
        self._last_completed: Task | None = None
        self._last_completed_by_call_site: dict[int, Task] = {}
        self._completed_since_change: dict[str, int] = {}
        """The keys and call sites of the tasks completed since the last tool change or wait."""
        self._completed_earlier: dict[str, int] = {}
        self._tool_names: set[str] = set()
        """Every name that has been registered."""
        self._reregistered_names: set[str] = set()

    def get_analysis(self, call_site: int) -> ev.CallSiteAnalyzed:
        return self.analyses.get(call_site, _UNANALYZED)

    def record_analysis(self, event: ev.CallSiteAnalyzed) -> None:
        self.analyses[event.id] = event
        self.library_call_site_count += not event.near_tools

    def get_key(self, event: ev.TaskStarted) -> str:
        """Identify a task's call site and target in any document. Empty if it has no stack."""
        call_site = self.call_sites.get(event.call_site)
        if not call_site or not call_site.fingerprint:
            return ""
        return f"{call_site.fingerprint}-{_hash_text(event.label)}"

    def get_cause(self, task_id: int) -> Task | None:
        """Return the task `task_id` whose callback is running, or None if it is not known.

        That is the task that completed last, or a pending one into which the probe has merged
        several tasks of one call site.
        """
        if self._last_completed and self._last_completed.event.id == task_id:
            return self._last_completed
        return self.pending.get(task_id)

    def start_task(self, event: ev.TaskStarted, step: int, *, is_in_action: bool) -> Task:
        task = Task(event, step, event.t + self.skipped, follows_action=is_in_action)
        parent = self.get_cause(event.cause)
        # The probe loses the cause across `import()`, `postMessage` and observer callbacks.
        task.link_to_parent(parent or self._last_completed_by_call_site.get(event.call_site))
        if event.method == "POST" and len(self.posted_labels) < _MAX_KEYS:
            self.posted_labels.add(event.label)
        if parent and event.kind == "body":
            # The page reads the response, so another response could have another effect.
            self._effects.record_effect([self.get_key(parent.event)])
        self.pending[event.id], self.last_task_id = task, event.id
        return task

    def end_task(self, event: ev.TaskEnded) -> Task | None:
        """Return the task, unless it was cancelled."""
        task = self.pending.pop(event.id, None)
        if not task or event.outcome == "cancelled":
            return None
        task.failed = event.outcome == "failed"
        self._last_completed = task
        if task.event.call_site:
            self._last_completed_by_call_site[task.event.call_site] = task
        if not task.failed and len(self._completed_since_change) < _MAX_KEYS:
            self._completed_since_change[self.get_key(task.event)] = task.event.call_site
        return task

    def record_effect(self, event: ev.TaskEffect) -> None:
        if not (task := self.get_cause(event.cause)):
            return
        if task.loop:
            task.loop.changed_dom_at = event.t
        if event.effect == "elements":
            self._effects.record_effect(map(self.get_key, _get_causal_chain(task)))

    def record_registration(self, event: ev.ToolAdded) -> bool:
        """Return whether `event` is a tool change. A loop that registers a name again is not."""
        task = self.get_cause(event.cause)
        self.tool_set_hash ^= _hash_text(event.name)
        self.absent_tools.pop(event.name, None)
        if event.name in self._tool_names and task and self._is_periodic(task):
            self._reregistered_names.add(event.name)
            return False
        is_new = event.name not in self._tool_names
        self._tool_names.add(event.name)
        if task:
            self.registering_call_sites.update(cause.call_site for cause in _get_causal_chain(task))
            self._effects.record_effect(map(self.get_key, _get_causal_chain(task)))
            task.registered_tool |= is_new
            if task.loop and is_new:
                task.loop.record_progress(event.t, event.t + self.skipped)
        return True

    def record_removal(self, event: ev.ToolRemoved) -> bool:
        """Return whether `event` is a tool change. It is not if a loop will restore the tool."""
        task = self.get_cause(event.cause)
        self.tool_set_hash ^= _hash_text(event.name)
        if not task:
            return True
        is_endless = self.get_analysis(task.event.call_site).endless
        if self._is_periodic(task) and (is_endless or event.name in self._reregistered_names):
            self.absent_tools[event.name] = event.t
            return False
        self._effects.record_effect(map(self.get_key, _get_causal_chain(task)))
        return True

    def record_tool_change(self) -> None:
        """Credit every recently completed task, as any may have contributed by shared state."""
        self._effects.record_effect(self._completed_since_change)
        self._completed_earlier |= self._completed_since_change
        self._completed_since_change.clear()

    def start_action_scope(self) -> None:
        """Stop linking a task with no known cause to an earlier task of its call site."""
        self._last_completed_by_call_site.clear()

    def record_stable(self, tool_set_hash: int) -> None:
        """Remember the call sites that led to no tool beyond the page's present ones."""
        keys = set(self._completed_since_change)
        for task in self.pending.values():
            if task.event.kind == "listen":
                keys.add(self.get_key(task.event))
        for task in self.pending.values():
            is_unfinished = not task.repeats and task.event.kind != "listen"
            if is_unfinished and self.get_analysis(task.event.call_site).near_tools:
                keys -= {self.get_key(ancestor.event) for ancestor in task.ancestors.values()}
        self._effects.record_no_effect(keys)
        keys.update(
            key
            for key, call_site in self._completed_earlier.items()
            if not self.get_analysis(call_site).near_tools
            and call_site not in self.registering_call_sites
        )
        self._effects.record_no_effect(combine_keys(key, tool_set_hash) for key in keys if key)
        self._completed_since_change.clear()
        self._completed_earlier.clear()

    def _is_periodic(self, task: Task) -> bool:
        is_endless = self.get_analysis(task.event.call_site).endless
        return is_endless or task.event.kind == "interval" or task.iteration_start is not None


def _hash_text(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _get_causal_chain(task: Task) -> Iterator[ev.TaskStarted]:
    yield task.event
    yield from (ancestor.event for ancestor in task.ancestors.values())
