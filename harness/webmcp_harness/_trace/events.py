"""The events of a trace. They are the stored format, so a tag or field never changes meaning."""

from typing import Literal, NamedTuple

from msgspec import Struct, field


class Event(Struct, kw_only=True, omit_defaults=True, rename="camel", gc=False):
    t: float = 0
    """Milliseconds from attaching, when Python received it."""
    doc: int = 0
    """The document that it happened in, or 0. The `id`s of the page's events count within it."""


# Documents and navigation, as the browser reports them.


class DocumentOpened(Event, tag="document-opened"):
    frame: str
    url: str
    origin: str
    parent: int = 0
    """The ID of the parent frame's document, or 0 for the main frame."""
    barred: bool = False
    """A cross-origin frame with no `allow="tools"`."""
    unreachable_url: str | None = None
    """Set where this is the browser's error page."""


class DocumentClosed(Event, tag="document-closed"):
    pass


class UrlChanged(Event, tag="url-changed"):
    url: str


class Milestone(Event, tag="milestone"):
    name: str
    """Chromium's name: `DOMContentLoaded`, `load`, `firstContentfulPaint`, `networkAlmostIdle`…"""


class NavigationStarted(Event, tag="navigation-started"):
    """A scheduled navigation is reported again, with a `delay` of 0, when it starts."""

    frame: str
    url: str
    main: bool = False
    delay: float = 0


class NavigationEnded(Event, tag="navigation-ended"):
    frame: str


class FrameBarred(Event, tag="frame-barred"):
    """The frame that is loading `url` cannot have tools, nor can `doc` if that is set."""

    url: str


# Every request, as Playwright reports it.


class RequestStarted(Event, tag="request-started"):
    id: int
    url: str
    kind: str
    """Playwright's resource type."""
    method: str = "GET"
    frame_url: str | None = None
    """None for the main frame."""

    @property
    def brings_code(self) -> bool:
        """A stylesheet counts, because loaders run a chunk only once its stylesheet has loaded."""
        return self.kind in ("document", "script", "stylesheet")


class ResponseStarted(Event, tag="response-started"):
    id: int
    status: int


class RequestEnded(Event, tag="request-ended"):
    id: int
    failed: bool = False


# Tools and stability, from the polyfill.


class Engine(Event, tag="engine"):
    name: Literal["polyfill", "native", "none"]
    late: bool = False


class ToolAdded(Event, tag="tool-added"):
    id: int
    name: str
    description: str
    kind: Literal["script", "form"] = "script"
    title: str = ""
    input_schema: str | None = None
    """JSON text."""
    output_schema: str | None = None
    annotations: dict[str, bool] | None = None
    source: str | None = None
    cause: int = 0

    @property
    def definition(self) -> tuple[object, ...]:
        """Equal for two registrations that an agent cannot tell apart."""
        schemas = self.input_schema, self.output_schema
        return self.name, self.description, self.kind, self.title, *schemas, self.annotations


class ToolRemoved(Event, tag="tool-removed"):
    id: int
    name: str
    cause: int = 0


class HoldOpened(Event, tag="hold-opened"):
    id: int
    kind: Literal["scope", "meta", "promise", "observation"]
    source: str | None = None


class HoldClosed(Event, tag="hold-closed"):
    id: int


class Declared(Event, tag="declared"):
    """`toolsAreStable()` or `isFinal`."""


class Notice(Event, tag="notice"):
    """Something that may explain a missing tool."""

    code: str
    detail: str = ""


# Tasks, from the probe.


class StackFrame(NamedTuple):
    url: str
    line: int
    column: int
    function: str
    function_line: int
    function_column: int


class CallSite(Event, tag="site"):
    """One stack that starts tasks, innermost frame first."""

    id: int
    stack: tuple[StackFrame, ...] = ()
    fingerprint: str = ""
    """Equal for the same stack and callback in any document."""


class CallSiteAnalyzed(Event, tag="site-read"):
    """What the source code at a call site shows. The defaults mean "unknown"."""

    id: int
    endless: bool = False
    """It is part of a loop that cannot stop itself."""
    inert: bool = False
    """It is part of a loop or a message handler that calls no code which could reach a tool."""
    names_tools: bool = False
    """Its callback mentions `registerTool`."""
    leads_to_tools: bool = False
    """Its message handler or polling loop refers to a registration, or resolves a promise."""
    near_tools: bool = True
    """False for library code: it is in a large script, far from any mention of WebMCP."""
    has_application_caller: bool = False
    """For library code: the application is further down the stack."""
    loads_code: bool = False
    """Its callback may load a script. Only release 0.1.0 recorded this."""


class TaskStarted(Event, tag="work-started"):
    id: int
    kind: str
    """docs/lab.md lists the kinds."""
    call_site: int = field(default=0, name="site")
    cause: int = 0
    """The task whose callback or continuation started this one."""
    delay: float = 0
    label: str = ""
    """A URL without its query, or a description."""
    variant: int = 0
    """Equal for requests to the same URL, query included."""
    method: str = "GET"
    keepalive: bool = False
    listener_count: int = 0


class TaskEnded(Event, tag="work-ended"):
    id: int
    outcome: Literal["done", "failed", "cancelled"] = "done"


class TaskEffect(Event, tag="task-effect"):
    """The task `cause` added or removed elements, or changed an inline style."""

    cause: int
    effect: Literal["elements", "style"]


class ClockAdvanced(Event, tag="clock-advanced"):
    """Fast-forward has skipped `ms` of the document's time."""

    ms: float = 0
    idle: bool = False
    """No timer that is pending now is due within the requested time."""


class EffectlessCallSites(Event, tag="effectless-sites"):
    """The keys of call sites that had no effect on other pages of the browser context."""

    keys: tuple[str, ...] = ()


class FrameListenerAdded(Event, tag="frame-listener"):
    """The document listens for window messages, or for a frame's `load` event."""

    call_site: int = field(default=0, name="site")


class FrameHidden(Event, tag="frame-hidden"):
    """The frame element whose `src` is `url` is not displayed."""

    url: str


class SharedWorkerStarted(Event, tag="shared-worker-started"):
    """The browser reports the end of this script's request to the worker, never to the page."""

    url: str


class Input(Event, tag="input"):
    name: str


class DomChanged(Event, tag="dom-changed"):
    change: Literal["children", "attribute", "text", "cosmetic"]


# Calls. Values are JSON text.


class Thrown(Struct, omit_defaults=True, gc=False):
    name: str
    message: str = ""
    stack: str | None = None


LifecycleName = Literal[
    "toolwillexecute",
    "toolexecuting",
    "toolactivated",
    "toolprogress",
    "toolcomplete",
    "toolerror",
    "toolcancel",
]


class Lifecycle(Event, tag="lifecycle"):
    name: LifecycleName
    call_id: str
    tool_name: str
    arguments: str | None = None
    agent_info: str | None = None
    progress: float | None = None
    total: float | None = None
    message: str | None = None
    result: str | None = None
    error: Thrown | None = None
    duration: float | None = None


class CallMade(Event, tag="call-made"):
    """The observer has started a call, or submitted its form."""

    call_id: str
    tool_name: str


EffectKind = Literal[
    "request",
    "beacon",
    "form-submission",
    "socket-message",
    "console-error",
    "storage",
    "navigation",
]


class CallEffect(Event, tag="call-effect"):
    """One of the observer's calls has caused this, directly or through its tasks."""

    call_id: str
    id: int
    """The serial number of the effect within its call."""
    kind: EffectKind
    method: str = ""
    url: str = ""
    detail: str = ""
    after_end: bool = False
    blocked: bool = False


class CallResponse(Event, tag="call-response"):
    """The request that is the effect `id` of the call has its response, or has failed."""

    call_id: str
    id: int
    status: int | None = None
    """None after a failure, and 0 for an opaque response."""


# The observer's own events.


class WaitStarted(Event, tag="wait-started"):
    reason: Literal["goto", "snapshot", "call"]
    hold_timeout: float = 10_000
    fast_forward: float = 0
    ignore_urls: tuple[str, ...] = ()


class Synced(Event, tag="synced"):
    """The page has run what it had queued at `asked`, and reported all of it."""

    asked: float
    listens: bool = False
    """A document listens for `toolobservation`, and this wait has not fired it yet."""
    observed: bool = False
    """This sync fired `toolobservation`."""


class Watching(Event, tag="watching"):
    """The next wait is the lab's, which lasts until the page has been quiet for `quiet` ms."""

    quiet: float
    timeout: float
    latency: float = 0
    cpu_slowdown: float = 1
    page: str = ""
    """The page's name in results. If empty, its URL is used."""
    action: Literal["call", "click", "fill"] | None = None
    target: str = ""
    """The tool name or the selector of `action`."""
    agent: str = ""
    """The name of the agent function that navigates, if the observer does not."""


class Marked(Event, tag="marked"):
    """The agent `name` observes the tools. The page has reported all that preceded `asked`."""

    name: str
    asked: float
    error: str | None = None
    """The exception that the agent raised instead."""
    watches_dom: bool = False
    """Whether `DomChanged` events are being recorded."""


class WaitEnded(Event, tag="wait-ended"):
    verdict: str | None = None


FromPage = (
    Engine
    | ToolAdded
    | ToolRemoved
    | HoldOpened
    | HoldClosed
    | Declared
    | Notice
    | CallSite
    | TaskStarted
    | TaskEnded
    | TaskEffect
    | ClockAdvanced
    | FrameListenerAdded
    | FrameHidden
    | SharedWorkerStarted
    | Input
    | DomChanged
    | Lifecycle
    | CallEffect
    | CallResponse
)
"""The events that a page may send. Frame identity and requests come from the browser."""

AnyEvent = (
    FromPage
    | DocumentOpened
    | DocumentClosed
    | UrlChanged
    | Milestone
    | NavigationStarted
    | NavigationEnded
    | FrameBarred
    | RequestStarted
    | ResponseStarted
    | RequestEnded
    | CallSiteAnalyzed
    | EffectlessCallSites
    | CallMade
    | WaitStarted
    | Synced
    | Watching
    | Marked
    | WaitEnded
)
