"""What more runs can cure: stale settings, few seeds, and winners on the edge of their range."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from tdsweep.analysis.commands import joined
from tdsweep.analysis.parts import Part
from tdsweep.analysis.ranges import edges
from tdsweep.analysis.stats import FEW_RUNS
from tdsweep.analysis.sweep import Sweep

ENOUGH_RUNS = 100
MOST_WIDENINGS = 5  # of a key in one direction


class Addition(NamedTuple):
    """A saved setting, with other values or more runs."""

    of: Part
    changes: dict[str, Any]
    runs: int


class Remedy(NamedTuple):
    kind: str
    doing: str
    additions: list[Addition]


def remedies(sweep: Sweep, taken: Counter[str]) -> Iterator[Remedy]:
    """The most urgent first. `taken` counts what was done before, by its kind."""
    settings = [setting for setting in sweep.settings if setting.status != "failed"]
    parts = {part.identity: part for setting in sweep.settings for part in setting.parts}
    lacking = [
        Addition(parts[original], changes, runs)
        for source in sweep.sources.each
        for plan in source.asked
        for (identity, runs, _), (original, changes) in zip(plan.settings, plan.added, strict=False)
        if source.runs.get(identity, 0) < runs and original in parts
    ]
    stale = [Addition(part, {}, part.runs) for s in settings for part in s.parts if part.stale]
    few = [
        Addition(s.parts[0], {}, s.parts[0].runs + ENOUGH_RUNS - s.runs)
        for s in settings
        if s.runs < FEW_RUNS
    ]
    once = {"Finishing": lacking, "Renewing": stale, f"Raising seeds to {ENOUGH_RUNS} for": few}
    yield from (
        Remedy(doing, doing, own) for doing, own in once.items() if own and not taken[doing]
    )
    widenings = []
    for edge in (edge for edge in edges(sweep, sweep.contests()) if edge.border):
        doing = f"Widening {edge.key} to {joined(edge.further)}:"
        side = "above" if edge.further[0] > edge.value else "below"
        if taken[kind := f"{edge.key} {side} {edge.winners[0].parts[0].question}"] < MOST_WIDENINGS:
            border = [part for setting in edge.border for part in setting.parts]
            additions = [Addition(p, {edge.key: v}, p.runs) for p in border for v in edge.further]
            widenings.append(Remedy(kind, doing, additions))
    yield from sorted(widenings, key=lambda remedy: taken[remedy.kind])  # so that keys take turns
