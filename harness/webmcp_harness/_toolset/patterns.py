"""Recognizes the regular expressions that JavaScript (`u` flag), Python and RE2 all compile."""

import re
import warnings

_ESCAPE = r"\\(?:[dDwWsSnrt^$\\.*+?()\[\]{}|/]|x[0-9A-Fa-f]{2})"
_ATOM = rf"[^\\\[\]{{}}()*+?]|{_ESCAPE}|\\[bB]|\[\^?+(?:[^\\\[\]]|{_ESCAPE}|\\-)+\]|\)"
_QUANTIFIER = r"(?:[*+?]|\{[0-9]{1,3}(?:,[0-9]{0,3})?\})\??"
_COMMON_SYNTAX = re.compile(rf"(?:\((?:\?:)?|(?:{_ATOM})(?:{_QUANTIFIER})?)*+")


def is_portable_pattern(pattern: object) -> bool:
    """Whether `pattern` is valid and uses only the syntax that those engines share."""
    if not (isinstance(pattern, str) and _COMMON_SYNTAX.fullmatch(pattern)):
        return False
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except re.error, Warning, RecursionError:
        return False
    return True
