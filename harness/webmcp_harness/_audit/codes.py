"""The codes of all findings that the audit of one page can report."""

from .lint import RULES

AUDIT_CODES = frozenset(
    {
        *(rule.code for rule in RULES),
        *("throws", "rejects-input", "hangs", "invalid-result", "large-result", "empty-result"),
        *("server-error", "console-error", "write", "storage-write", "navigates"),
        *("ignores-cancel", "slow-call", "not-called", "page-failed"),
    }
)
