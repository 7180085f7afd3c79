"""The command-line options that every benchmark receives."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.apps import App


@dataclass(frozen=True)
class Options:
    quick: bool
    app_names: Sequence[str]
    """Empty selects every app."""
    count: int | None
    seed: int | None
    job_count: int
    record: bool
    minutes: int | None

    def select_apps[AppT: App](self, apps: Sequence[AppT]) -> list[AppT]:
        return [app for app in apps if not self.app_names or app.name in self.app_names]

    def get_count(self, *, quick: int, full: int) -> int:
        """Return `--count`, or else the sample size for this kind of run."""
        return self.count or (quick if self.quick else full)
