"""What was asked of a folder: a plan for each command."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tdsweep.common.keys import Kind, by_key, key_of, kind_of

Asked = tuple[str, int, str | None]  # a setting's identity, its runs and its grid


@dataclass(frozen=True, eq=False)
class SavedPlan:
    command: list[str] = field(default_factory=list)  # its overrides, without `out=`
    metric: str = "mean_return"  # of the conditions that `metrics` lacks
    planned: int = 0  # how many settings. Format 1 did not say which
    settings: list[Asked] = field(default_factory=list)
    finished: bool = False
    title: str = ""
    formats: list[str] = field(default_factory=lambda: ["png", "svg"])
    figures: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the command could not do as it asked
    metrics: dict[str, str] = field(default_factory=dict)  # by `question`, as first asked for
    versions: dict[str, str] = field(default_factory=dict)
    git_commit: str | None = None
    names: dict[str, list[str]] = field(default_factory=dict)  # of the user's classes, and sources
    searches: list[str] = field(default_factory=list)  # their names
    verdict: dict[str, Any] | None = None  # under confirm=auto, its margin and most_runs
    # Under `refine`, for each of `settings`: the one of which it is a copy, and what was changed.
    added: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    number: int = 1

    @property
    def request(self) -> set[str]:
        """The words that decide what it trains."""
        kinds = {word: kind_of(key_of(word).replace("/", ".")) for word in self.command}
        return {word for word, kind in kinds.items() if kind is not Kind.EXECUTION}

    @property
    def experiment(self) -> str:
        return self.typed("experiment")

    def typed(self, key: str) -> str:
        return by_key(self.command).get(key, "")

    def replaces(self, earlier: "SavedPlan") -> bool:
        """Whether it is the same command again, or asks for all that the earlier one did."""
        if self.added:
            return False
        if self.request == earlier.request and not earlier.added:
            return True
        runs = {identity: runs for identity, runs, _ in self.settings}
        return bool(earlier.settings) and all(runs.get(i, 0) >= n for i, n, _ in earlier.settings)


def standing(plans: Sequence[SavedPlan]) -> list[SavedPlan]:
    kept: list[SavedPlan] = []
    for plan in reversed(plans):
        if not any(later.replaces(plan) for later in kept):
            kept.insert(0, plan)
    return kept
