"""The tasks of all of a page's documents, and the order of the page's activity."""

from msgspec.structs import replace

from .. import events as ev
from .document import DocumentTasks
from .effects import EffectHistory
from .task import Task


class TaskGraph:
    """Builds each document's tasks from events.

    A *step* is an event's sequence number, which orders events that have the same time.
    """

    def __init__(self) -> None:
        self.documents: dict[int, DocumentTasks] = {}
        self.effects = EffectHistory()
        self.skipped_in_wait = 0.0
        """The most time that the current wait has skipped in any document."""
        self.wait_step = 0
        self.action_step = 0
        """The step of the last action, which is a tool call or user input."""
        self.action_at: float | None = None
        """The time of that action. None once the tools have changed."""
        self.untraced_change_at: float | None = None
        """The time of the last tool change whose cause the probe does not know."""
        self.activity_step = 0
        """The step of the last change that a polling loop could be waiting for."""
        self.is_signal_current = False
        """Whether a declaration or the end of a hold was the last activity, other than work that a
        declaration covers. The verdict is then `declared`."""
        self._step = 0
        self._is_waiting = False
        self._declarations: dict[int, float] = {}
        """By document: the time of a declaration that still covers the tasks that it starts."""
        self._loaded_document_ids: set[int] = set()
        self._action_document_ids: set[int] = set()
        self._frame_paths: set[str] = set()
        """The URLs, without queries, of the child frames opened since the last action."""

    @property
    def tool_set_hash(self) -> int:
        """Equal when each document has the same set of tool names."""
        return sum(document.tool_set_hash for document in self.documents.values())

    def is_covered_by_declaration(self, document_id: int, time: float) -> bool:
        """Whether the document's declaration covers a task that starts at `time`.

        Between waits it does not once the document has loaded, because the task may come from the
        caller's own `page.evaluate`.
        """
        declared_at = self._declarations.get(document_id)
        return declared_at is not None and (
            self._is_waiting or time == declared_at or document_id not in self._loaded_document_ids
        )

    def feed(self, event: ev.Event) -> None:
        self._step += 1
        if document := self.documents.get(event.doc):
            self._feed_document(document, event)
        elif type(event) is ev.DocumentOpened:
            self._open_document(event)
        else:
            self._feed_page(event)

    def _open_document(self, event: ev.DocumentOpened) -> None:
        document = self.documents[event.doc] = DocumentTasks(
            event, self.effects, self.skipped_in_wait
        )
        if event.parent:
            path = event.url.partition("?")[0]
            document.is_reload = path in self._frame_paths
            self._frame_paths.add(path)
        else:
            self.is_signal_current = False
            self._frame_paths.clear()

    def _feed_document(self, document: DocumentTasks, event: ev.Event) -> None:
        match event:
            case ev.TaskStarted():
                is_in_action = event.doc in self._action_document_ids
                task = document.start_task(event, self._step, is_in_action=is_in_action)
                task.covered_by_declaration |= self.is_covered_by_declaration(event.doc, event.t)
            case ev.TaskEnded():
                completed = document.end_task(event)
                if completed and _is_activity(completed, document):
                    self.activity_step = self._step
                    self.is_signal_current &= (
                        completed.covered_by_declaration or completed.is_cyclic
                    )
            case ev.TaskEffect():
                document.record_effect(event)
            case ev.CallSite():
                document.call_sites[event.id] = event
            case ev.CallSiteAnalyzed():
                document.record_analysis(event)
            case ev.ToolAdded() if document.record_registration(event):
                self._record_tool_change(document, event)
            case ev.ToolRemoved() if document.record_removal(event):
                self._record_tool_change(document, event)
            case ev.ClockAdvanced():
                document.skipped += event.ms
                document.skipped_in_wait += event.ms
                self.skipped_in_wait = max(self.skipped_in_wait, document.skipped_in_wait)
                if event.idle:
                    document.clock_idle_step = self._step
            case ev.FrameBarred():
                document.opened = replace(document.opened, barred=True)
            case ev.FrameListenerAdded():
                document.frame_listener_call_sites.add(event.call_site)
            case ev.Declared():
                self.is_signal_current = True
                self._declarations[event.doc] = event.t
                for pending in document.pending.values():
                    pending.covered_by_declaration = True
            case ev.HoldClosed():
                self.is_signal_current = True
            case ev.Milestone(name="DOMContentLoaded") if not document.is_reload:
                self.activity_step = self._step
                self.is_signal_current &= event.doc in self._declarations
            case ev.Milestone(name="load"):
                self._loaded_document_ids.add(event.doc)
            case ev.Input():
                self._record_action(event.t)
            case ev.DocumentClosed():
                del self.documents[event.doc]
                self._declarations.pop(event.doc, None)
                self._loaded_document_ids.discard(event.doc)

    def _feed_page(self, event: ev.Event) -> None:
        match event:
            case ev.CallMade():
                self._record_action(event.t)
            case ev.EffectlessCallSites():
                self.effects.record_no_effect(event.keys)
            case ev.WaitStarted():
                self._is_waiting, self.wait_step = True, self._step
                self.skipped_in_wait = 0
                for document in self.documents.values():
                    document.skipped_in_wait = 0
            case ev.WaitEnded():
                self._is_waiting = False
                self._start_action_scope()
                for document in self.documents.values() if event.verdict == "inferred" else ():
                    document.record_stable(self.tool_set_hash)

    def record_code_arrival(self) -> None:
        self.activity_step = self._step

    def _record_action(self, time: float) -> None:
        self.action_at = time
        self.action_step = self.activity_step = self._step
        self.is_signal_current = False
        self._action_document_ids = set(self.documents)
        self._frame_paths.clear()
        self._start_action_scope()

    def _start_action_scope(self) -> None:
        self._declarations.clear()
        for document in self.documents.values():
            document.start_action_scope()

    def _record_tool_change(
        self, changed_document: DocumentTasks, event: ev.ToolAdded | ev.ToolRemoved
    ) -> None:
        if not changed_document.get_cause(event.cause):
            self.untraced_change_at = event.t
        self.activity_step = self._step
        self.action_at = None
        for document in self.documents.values():
            document.record_tool_change()


def _is_activity(task: Task, document: DocumentTasks) -> bool:
    if document.opened.barred or document.is_reload:
        return False
    if task.repeats or task.event.kind in ("polyfill", "render"):
        return False
    return not document.get_analysis(task.event.call_site).inert
