"""Reads and writes a baseline file."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

lazy from filelock import FileLock

from .._errors import UsageError
from .._utils.files import read_json, replace_file
from .._utils.urls import compute_digest, mask_url
from .records import ToolRecord, redact_record

_FORMAT_VERSION = 1
_URL_KEY = re.compile(r"^/|\.x?html?[?#;]")
"""Matches the key of a web page or of a file, as opposed to a name that the user chose."""


class Baseline:
    """The baseline at `path`. Entries are redacted as they are read, and saved so by `update`."""

    def __init__(self, path: str | Path, *, missing_ok: bool = False) -> None:
        self.path = Path(path).expanduser()
        self.pages = {} if missing_ok and not self.path.exists() else _read_pages(self.path)

    def get_key(self, url: str, name: str | None = None) -> str:
        """Return the key for `name` if given, else for `url`: its masked form without a host."""
        if name:
            return _redact_key(name)
        # Percent-encode as the browser does, so that a typed URL and a snapshot's URL agree.
        encoded_url = quote(url, safe="!#$%&'()*+,/:;=?@[]|", errors="surrogatepass")
        parts = urlsplit(mask_url(encoded_url))
        path = parts.path or "/"
        if parts.scheme == "file":
            path = Path(os.path.relpath(url2pathname(path), self.path.resolve().parent)).as_posix()
        return parts._replace(scheme="", netloc="", path=path).geturl()

    def update(self, pages: Mapping[str, list[ToolRecord]]) -> None:
        """Replace the entries of `pages` and keep the others. Safe across processes."""
        lock_name = f"webmcp-{compute_digest(str(self.path.resolve()))}.lock"
        with FileLock(Path(tempfile.gettempdir(), lock_name)):
            self.pages = Baseline(self.path, missing_ok=True).pages | dict(pages)
            entries = {key: {"tools": tools} for key, tools in self.pages.items()}
            document = {"formatVersion": _FORMAT_VERSION, "pages": entries}
            text = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False)
            replace_file(self.path, f"{text}\n")


def _redact_key(key: str) -> str:
    return mask_url(key) if _URL_KEY.search(key) else key


def _read_pages(path: Path) -> dict[str, list[ToolRecord]]:
    match read_json(path):
        case {"formatVersion": int(version)} if version > _FORMAT_VERSION:
            raise UsageError(f"{path} is from a newer webmcp-harness: upgrade this one.")
        case {"formatVersion": 1, "pages": dict(pages)}:
            entries = {_redact_key(key): entry for key, entry in pages.items()}
            return {key: _read_records(entry, key, path) for key, entry in entries.items()}
    raise UsageError(f'{path} is not a baseline: it needs "formatVersion": 1 and "pages": {{…}}.')


def _read_records(entry: Any, key: str, path: Path) -> list[ToolRecord]:
    match entry:
        case {"tools": list(records)} if all(map(_has_name, records)):
            return list(map(redact_record, records))
    raise UsageError(
        f'The page {key} in {path} needs "tools", a list of objects that each have a "name".'
    )


def _has_name(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("name"), str)
