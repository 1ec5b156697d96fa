"""What a search and the slices through its winner show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from tdsweep.analysis.comparisons import compare
from tdsweep.analysis.labels import order
from tdsweep.analysis.settings import SavedSetting, pool
from tdsweep.analysis.sources import Sources
from tdsweep.analysis.stats import SIGNIFICANCE
from tdsweep.store.folder import SLICES
from tdsweep.store.searches import SavedSearch

NEAR = 0.05  # of the way from the winner down to a typical point of the ranges


@dataclass(eq=False)
class Searched:
    record: SavedSearch
    winner: SavedSetting
    slices: dict[str, list[SavedSetting]]  # by key, in its order and with the winner

    @property
    def is_own_metric(self) -> bool:
        return (self.record.metric, self.record.direction) == (
            self.winner.metric,
            self.winner.direction,
        )

    @cached_property
    def tolerance(self) -> float:
        """How far a score may fall short and still be near the best."""
        record = self.record
        merits = [record.merit(trial.scores) for trial in record.rounds[0] if trial.scores]
        mean, low, _ = self.winner.score()
        noise = np.nan_to_num(mean - low)  # within which no loss would show
        return float(max(NEAR * (self.winner.merit - np.median(merits)), noise))

    def better_points(self) -> list[tuple[str, SavedSetting]]:
        """Those on the slices that clearly beat the winner, the best first."""
        others = [(k, s) for k, line in self.slices.items() for s in line if s.can_win]
        ahead = [(k, s) for k, s in others if s.merit > self.winner.merit + self.tolerance]
        clear = [(k, s) for k, s in ahead if compare(s, self.winner).p < SIGNIFICANCE / len(others)]
        return sorted(clear, key=lambda pair: -pair[1].merit)

    def near_range(self, key: str) -> tuple[float, float]:
        """Along the slice, with straight lines between its points."""
        span, line = self.record.spans.get(key), self.slices[key]
        floor, at = self.winner.merit - self.tolerance, line.index(self.winner)

        def end(outward: Sequence[SavedSetting]) -> float:
            for inner, outer in pairwise(outward):
                if outer.merit < floor:
                    if not span:
                        return inner.keys[key]
                    a, b = (span.place(one.keys[key]) for one in (inner, outer))
                    share = (inner.merit - floor) / (inner.merit - outer.merit)
                    return span.value(a + share * (b - a)) if share else inner.keys[key]
            return outward[-1].keys[key]

        return end(line[at::-1]), end(line[at:])


def read_searches(settings: Sequence[SavedSetting], sources: Sources) -> list[Searched]:
    if not (winners := [s for s in settings if s.is_searched and s.can_win]):
        return []
    found = pool(sources.read(SLICES), lambda part: winners[0].metric).values()
    by_identity = {setting.parts[0].identity: setting for setting in found}
    searches = []
    for winner in winners:
        record = winner.parts[0].search
        assert record
        slices = {}
        for key, identities in record.slices.items():
            others = (by_identity[one] for one in identities if one in by_identity)
            judged = (replace(s, metric=winner.metric, better=winner.direction) for s in others)
            slices[key] = sorted([winner, *judged], key=lambda s: order(s.keys.get(key)))
        searches.append(
            Searched(record, winner, {k: v for k, v in slices.items() if k in winner.keys})
        )
    return searches
