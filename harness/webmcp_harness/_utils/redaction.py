"""Removes secrets from text that CI keeps: reports, baselines, traces and assertion messages.

Two kinds of text are private. The private parts of URLs are always removed. *Values* (the text of
errors and dialogs, and the arguments and results of calls) are kept only on request.
"""

import re
from collections.abc import Callable

from .urls import sanitize_url

_MAY_CONTAIN_URL = re.compile(r"[?#@;=]|(?:data|mailto|sms|tel):", re.IGNORECASE)
# A data: URL can contain spaces, so it is taken to extend to the end of its line.
_DATA_URL = re.compile(r"\bdata:[\w/+.-]{0,99}[;,].*", re.IGNORECASE)
_HAS_PRIVATE_PART = re.compile(
    r"^[^/?#]*+/[^?#;]*+[?#;].|[?#&;][\w.%\[\]-]++=|^(?>.*?://).*@|\b(?:mailto|sms|tel):"
)
_WORD_SUFFIX = re.compile(r"(?::\d{1,7}){0,2}[)\]\"']{0,2}[.,:;]?\Z")
_ERROR_NAME = re.compile(r"[A-Za-z]{0,60}(?:Error|Exception)\b")
_ERROR_LOCATION = re.compile(r" at \w+://\S+:\d+\Z")
_DIALOG_TEXT = re.compile(r'\(".*"\)', re.DOTALL)


def redact_text(text: str, redact_url: Callable[[str], str] = sanitize_url) -> str:
    """Return `text` with `redact_url` applied to each URL that has a private part."""
    if not _MAY_CONTAIN_URL.search(text):
        return text

    def redact_word(match: re.Match[str]) -> str:
        word = match[0]
        if not _HAS_PRIVATE_PART.search(word):
            return word
        suffix = _get_match(_WORD_SUFFIX.search(word))
        return redact_url(re.sub(r"(?<=://)[^/?#]*@", "", word.removesuffix(suffix))) + suffix

    text = _DATA_URL.sub(lambda match: redact_url(match[0]), text)
    return re.sub(r"\S+", redact_word, text)


def get_error_name(description: str) -> str:
    """Return the error class that `description` starts with, or "Error"."""
    return _get_match(_ERROR_NAME.match(description)) or "Error"


def redact_error(description: str) -> str:
    """Reduce `TypeError: message at url:line` to `TypeError at url:line`."""
    return get_error_name(description) + _get_match(_ERROR_LOCATION.search(description))


def redact_dialog(description: str) -> str:
    """Reduce `confirm("text")` to `confirm`."""
    return _DIALOG_TEXT.sub("", description)


DETAIL_REDACTORS = {"page-error": redact_error, "dialog": redact_dialog}
"""By code, for each notice whose detail contains a value."""


def _get_match(match: re.Match[str] | None) -> str:
    return match[0] if match else ""
