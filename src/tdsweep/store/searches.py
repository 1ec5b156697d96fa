"""What a folder remembers of a search: its ranges, and every point that it has tried."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from tdsweep.common.keys import flatten

DIGITS = 3


class Span(NamedTuple):
    """A range of values, as places from 0 to 1."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    @property
    def _ends(self) -> tuple[float, float]:
        """Each whole number has its stretch, also the first and the last."""
        low, high = self.low - 0.499 * self.whole, self.high + 0.499 * self.whole
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def value(self, place: float) -> float:
        low, high = self._ends
        if not 0 < place < 1:
            value = self.low if place <= 0 else self.high
            return round(value) if self.whole else float(value)
        value = (math.exp if self.log else float)(low + place * (high - low))
        if self.whole:
            return round(value)
        # Where the range is narrow beside its values, as from 0.99 to 1, its width sets the digits.
        size = min(abs(value), self.high - self.low) if self.log else self.high - self.low
        value = round(value, DIGITS - 1 - math.floor(math.log10(size * 0.999999)))
        return min(max(value + 0.0, self.low), self.high)

    def place(self, value: float) -> float:
        low, high = self._ends
        return ((math.log(value) if self.log else value) - low) / (high - low)


class Trial(NamedTuple):
    variant: int  # which combination of the search's ordinary choices
    values: dict[str, Any]
    seed: int
    runs: int
    scores: list[float] | None = None  # None if it failed or diverged
    cutoff: int | None = None  # of its episodes, in place of the task's own


@dataclass(eq=False)
class SavedSearch:
    name: str
    metric: str
    direction: int
    method: str
    spans: dict[str, Span]
    keys: list[list[str]]  # of each variant, those that are searched
    variants: list[dict[str, Any]]  # each one's config
    links: dict[str, str] = field(default_factory=dict)  # keys that take a searched one's value
    budgets: list[int] = field(default_factory=list)  # the first, and what each extension added
    rounds: list[list[Trial]] = field(default_factory=list)
    winner: str | None = None  # the identity of its setting
    slices: dict[str, list[str]] = field(default_factory=dict)  # identities, by key
    retired: list[str] = field(default_factory=list)  # the winners of smaller budgets

    def __post_init__(self) -> None:
        self.spans = {key: Span(*span) for key, span in self.spans.items()}
        self.rounds = [[Trial(*trial) for trial in trials] for trials in self.rounds]

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.rounds for trial in trials]

    @property
    def runs(self) -> int:
        return sum(trial.runs for trial in self.trials)

    def choices(self, key: str) -> list[Any]:
        values = (flat.get(key) for flat in _flat(self))
        return list({repr(value): value for value in values if value is not None}.values())

    def chosen(self, variant: int) -> dict[str, Any]:
        """Its values of the keys in which the variants differ."""
        return {k: v for k, v in _flat(self)[variant].items() if len(self.choices(k)) > 1}

    def varies(self, key: str) -> bool:
        return key in self.spans or key in self.links or len(self.choices(key)) > 1

    def merit(self, scores: list[float] | None) -> float:
        return self.direction * math.fsum(scores) / len(scores) if scores else -math.inf

    def pooled(self, trials: list[Trial]) -> list[Trial]:
        """Each point once, with all its scores. The best comes first."""
        points: dict[str, Trial] = {}
        for trial in trials:
            if earlier := points.get(key := repr(trial[:2])):
                scores = earlier.scores and trial.scores and earlier.scores + trial.scores
                trial = trial._replace(runs=earlier.runs + trial.runs, scores=scores)
            points[key] = trial
        return sorted(points.values(), key=lambda trial: -self.merit(trial.scores))

    def leader(self, rounds: int) -> Trial:
        """In the last of so many rounds, the best of the points that had the most runs."""
        if self.method == "random":
            return self.pooled([t for trials in self.rounds[:rounds] for t in trials])[0]
        points = self.pooled(self.rounds[rounds - 1])
        return max(points, key=lambda point: point.runs if point.scores else 0)


@lru_cache(maxsize=256)
def _flat(search: SavedSearch) -> list[dict[str, Any]]:
    deciding = (
        {k: v for k, v in one.items() if k not in ("overrides", "revisions")}
        for one in search.variants
    )
    return list(map(flatten, deciding))
