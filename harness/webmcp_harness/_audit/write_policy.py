"""Decides which requests are writes."""

import json
import re
from collections.abc import Iterable
from typing import Any

lazy import graphql

from .._errors import UsageError
from .._utils.urls import sanitize_url

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY"})
_SOCKET_METHOD = "SEND"
_ENTRY = re.compile(r"(?:([A-Za-z]+)\s+)?((?:[/*]|(?:http|ws)s?://)[^\s?]*)")
_GRAPHQL_KEYS = frozenset({"query", "variables", "operationName", "extensions", "id"})
_MAX_GRAPHQL_TOKENS = 50_000


class WritePolicy:
    """Each of `allowed` is `[METHOD ]GLOB`, where the glob is a path or a URL without its query."""

    def __init__(self, allowed: Iterable[str] = ()) -> None:
        self._entries = list(map(_parse_entry, allowed))

    @property
    def socket_patterns(self) -> list[str]:
        """Regular expressions that are valid in JavaScript too."""
        return [pattern for method, pattern in self._entries if method in ("", _SOCKET_METHOD)]

    def is_write(self, method: str, url: str, body: bytes | None) -> bool:
        if method in SAFE_METHODS:
            return False
        for allowed_method, pattern in self._entries:
            if allowed_method in ("", method) and re.match(pattern, sanitize_url(url)):
                return False
        return not (method == "POST" and body and _is_graphql_query(body))


def _parse_entry(entry: str) -> tuple[str, str]:
    if not (match := _ENTRY.fullmatch(entry.strip())):
        raise UsageError(
            "A write to allow is a path or a URL without its query, after an optional method, "
            f"as in 'POST /api/search'. {sanitize_url(entry)!r} is not."
        )
    method, glob = match.groups("")
    origin = r"\w+://[^/]*" if glob.startswith("/") else ""
    return method.upper(), f"^{origin}{'.*'.join(map(re.escape, glob.split('*')))}$"


def _is_graphql_query(body: bytes) -> bool:
    """Whether `body` is a GraphQL request, or a batch of them, that runs only queries."""
    try:
        requests = json.loads(body)
        batch = requests if isinstance(requests, list) else [requests]
        return bool(batch) and all(map(_runs_only_queries, batch))
    except ValueError, RecursionError, graphql.GraphQLError:
        return False


def _runs_only_queries(request: Any) -> bool:
    is_graphql = isinstance(request, dict) and request.keys() <= _GRAPHQL_KEYS
    if not (is_graphql and isinstance(request.get("query"), str)):
        return False
    document = graphql.parse(request["query"], no_location=True, max_tokens=_MAX_GRAPHQL_TOKENS)
    operation = graphql.get_operation_ast(document, request.get("operationName") or None)
    return operation is not None and operation.operation is graphql.OperationType.QUERY
