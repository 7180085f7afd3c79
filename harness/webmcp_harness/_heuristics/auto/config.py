"""Every threshold of `auto`. `auto:NAME=VALUE` sets or sweeps one."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AutoConfig:
    """The parameters of `Auto`. Fields that end in `_ms` are in milliseconds."""

    request_timeout_ms: float = 10_000
    """A consumed request, a script or a frame that is open for longer gives `timeout`."""
    poll_timeout_ms: float = 3_000
    """The limit for work that may never end by design, such as a long poll."""
    max_timer_delay_ms: float = 2_000
    """Longer timers are not awaited."""
    max_loop_ms: float = 2_000
    """How long a loop that has an exit, or a listener for messages, is awaited."""
    extended_wait_ms: float = 5_000
    """Replaces `max_timer_delay_ms` and `max_loop_ms` while the page has no tool, after a failed
    request, and for a callback that is known to register tools."""
    library_wait_ms: float = 400
    """Replaces `max_timer_delay_ms` and `max_loop_ms` for library code."""
    library_animation_ms: float = 1_000
    """How long a loop in library code is awaited while it changes the DOM."""
    min_library_call_sites: int = 4
    """In a document with fewer library call sites, a timer that the application starts through a
    library counts as application code."""
    overdue_ms: float = 1_000
    """A timer or an animation that is this late counts as paused."""
    pending_horizon_ms: float = 60_000
    """Longer timers are left out of `Snapshot.pending`."""
    max_reloads: int = 5
    """This many loads of code from one path make a loop."""
    max_handshake_messages: int = 4
    """After this many messages without a tool, the rule `expected-message` no longer applies."""
    trust_declarations: bool = True
    """False also awaits the work that is left when the page declares its tools stable."""
    disable: str = ""
    """The name of one rule to switch off, to measure what it contributes."""
