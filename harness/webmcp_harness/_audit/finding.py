"""What an audit reports."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import Literal

from .._errors import UsageError
from .._models import Model
from .._utils.text import format_suggestion

Level = Literal["error", "warning", "note"]


class BaseFinding(Model):
    """The members that the findings of `check` and of an audit share. Their levels differ."""

    code: str
    tool: str | None = None
    message: str
    """The first line states the fault, and is the same on each page that has the tool."""
    reproduce: str | None = None
    """A shell command that shows the fault."""
    source: str | None = None
    """`file:line:column` of the code at fault, or else of the tool's registration."""

    @property
    def heading(self) -> str:
        return f"{self.code} in {self.tool}" if self.tool else self.code

    @property
    def summary(self) -> str:
        return self.message.partition("\n")[0]

    def format_body(self) -> str:
        lines = [self.message]
        lines += [f"at {self.source}"] if self.source else []
        lines += [f"$ {self.reproduce}"] if self.reproduce else []
        return "\n".join(lines)


class Finding(BaseFinding):
    level: Level


class Silencer:
    """Matches findings against `entries`, each of which is `CODE` or `CODE:TOOL_GLOB`."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._entries = [entry.partition(":")[::2] for entry in entries]

    def check_codes(self, known_codes: Collection[str]) -> None:
        """Raise `UsageError` for a code that no finding has, because it would silence nothing."""
        for code, _ in self._entries:
            if code not in known_codes:
                suggestion = format_suggestion(code, known_codes)
                raise UsageError(f"There is no finding {code!r} to ignore.{suggestion}")

    def is_silenced(self, code: str, tool: str | None) -> bool:
        return any(
            code == silenced_code and (not glob or fnmatchcase(tool or "", glob))
            for silenced_code, glob in self._entries
        )
