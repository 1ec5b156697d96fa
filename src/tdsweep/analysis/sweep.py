"""A saved sweep, or several merged, ready for questions."""

import html
import math
from collections import ChainMap
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tdsweep.analysis import tables
from tdsweep.analysis.axes import Axes, find_axes
from tdsweep.analysis.comparisons import compare_algorithms
from tdsweep.analysis.curves import Curve, read_curve
from tdsweep.analysis.filters import Where, check_keys, keep
from tdsweep.analysis.labels import describe, levels
from tdsweep.analysis.names import Names
from tdsweep.analysis.parts import Part
from tdsweep.analysis.searches import Searched, read_searches
from tdsweep.analysis.settings import SavedSetting, group_by, pool, signature
from tdsweep.analysis.sources import Sources
from tdsweep.analysis.winners import Contest, hold_contest
from tdsweep.common.errors import UserError, suggest
from tdsweep.common.phrases import count
from tdsweep.metrics import CURVES, METRICS
from tdsweep.metrics.metric import split_metric
from tdsweep.store.folder import CONFIRMATIONS
from tdsweep.store.plans import SavedPlan

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """Settings with their runs. `settings[i]` is row i of `table`."""

    settings: list[SavedSetting]
    sources: Sources

    def __repr__(self) -> str:
        return f"<Sweep {self.path}: {self.summary()}; metric {', '.join(self.metrics)}>"

    @cached_property
    def metrics(self) -> list[str]:
        """Each condition is judged by its own. The first condition's comes first."""
        return list(dict.fromkeys(setting.metric for setting in self.settings))

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @property
    def path(self) -> Path:
        return self.sources.path

    @property
    def plan(self) -> SavedPlan:
        """The latest of the first folder."""
        return (self.sources.each[0].plans or [SavedPlan()])[-1]

    @cached_property
    def axes(self) -> Axes:
        return find_axes(self.settings)

    @cached_property
    def names(self) -> Names:
        own = ChainMap(*(plan.names for plan in self.sources.plans[::-1]))
        return Names(self.sources.algorithms, own)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One row a setting, as in results.csv."""
        return _frame(tables.results(self.settings, self.axes, self.path))

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """One row a run."""
        return _frame(tables.runs(self.settings, self.axes))

    @property
    def winners(self) -> "pd.DataFrame":
        """Each algorithm's best setting under each condition, as in confirmation.csv."""
        return _frame(tables.confirmations(self.contests(), self.axes))

    @property
    def comparisons(self) -> "pd.DataFrame":
        """One row a pair of winners, as in comparisons.csv."""
        found = [(contest, compare_algorithms(contest)) for contest in self.contests()]
        return _frame(tables.comparisons(found, self.axes))

    @property
    def fresh_runs(self) -> "pd.DataFrame":
        """Like `runs`, for those that confirm the winners. `setting` is the row in `table`."""
        rows = {setting: row for row, setting in enumerate(self.settings)}
        winners = [w for contest in self.contests() for w in contest.winners if w.fresh]
        fresh = [winner.fresh for winner in winners if winner.fresh]
        if not fresh:
            return _frame({})
        columns = tables.runs(fresh, self.axes)
        places = np.array([rows[winner.setting] for winner in winners])
        return _frame(columns | {"setting": places[columns["setting"]]})

    @cached_property
    def searches(self) -> list[Searched]:
        return read_searches(self.settings, self.sources)

    @property
    def trials(self) -> "pd.DataFrame":
        """One row for each point that a search tried in a round, as in trials.csv."""
        return _frame(tables.trials(self.searches, self.axes))

    def _repr_html_(self) -> str:
        scores = [f"{metric}{end}" for metric in self.metrics for end in ("", "_low", "_high")]
        shown = [c for c in (*self.axes.shown, *scores, "runs", "status") if c in self.table]
        table = self.table[shown].to_html(max_rows=40, na_rep="", float_format="{:.4g}".format)
        return f"<p>{html.escape(f'{self.path}: {self.summary()}')}</p>{table}"

    def summary(self) -> str:
        runs = sum(setting.runs for setting in self.settings)
        sizes = {key: len(levels(self.settings, key)) for key in self.axes.swept}
        between = " x " if math.prod(sizes.values()) == len(self.settings) else ", "
        shape = between.join(f"{size} {key}" for key, size in sizes.items())
        settings = count(len(self.settings), "setting") + (f" ({shape})" if shape else "")
        spent = sum(one.record.runs for one in self.searches)
        return f"{settings}, {count(runs, 'run')}" + f", after a search of {spent:,}" * bool(spent)

    def select(
        self, where: Where | list[Where] | None = None, metric: str | None = None, **keys: Any
    ) -> "Sweep":
        """The settings that match, as in `{"alpha": [0.1, 0.5]}`, perhaps under another metric.

        Of a list, they may match any.
        """
        if isinstance(where, list):
            kept = {setting for one in where for setting in self.select(one).settings}
            chosen = replace(self, settings=[s for s in self.settings if s in kept])
            return chosen.select(None, metric, **keys)
        where = {**(where or {}), **keys}
        if not where and (metric is None or [metric] == self.metrics):
            return self
        check_keys(where, (setting.keys for setting in self.settings))
        settings = keep(self.settings, where, lambda setting, key: setting.at([key]))
        if metric and checked_metric(metric, settings):
            settings = [setting.judged_by(metric) for setting in settings]
        return replace(self, settings=settings)

    def setting(self, where: Where | None = None, **keys: Any) -> SavedSetting:
        """The one setting that matches. Keys with a dot go in `where`."""
        chosen = self.select(where, **keys)
        if len(chosen.settings) > 1:
            example = describe(chosen.settings[0], chosen.axes.swept)
            raise UserError(f"{len(chosen.settings)} settings match. Narrow it, as in {example}.")
        return chosen.settings[0]

    def curve(self, name: str = "returns", where: Where | None = None, **keys: Any) -> Curve:
        """A curve of one setting."""
        self.check_curve(name)
        if (curve := read_curve(self.setting(where, **keys), name)) is None:
            raise UserError(f"curve={name} was not recorded. See docs/output-format.md for when.")
        return curve

    def check_curve(self, name: str) -> None:
        own = (metric.curve for s in self.settings for metric in s.parts[0].metrics.values())
        if name not in CURVES and name not in (there := {*CURVES, *filter(None, own)}):
            raise UserError(f"curve={name} is unknown. {suggest(name, sorted(there))}")

    def q(self, where: Where | None = None, **keys: Any) -> np.ndarray:
        """The final values [run, state, action] of one setting's first runs."""
        if (q := self.setting(where, **keys).stack("q")) is None:
            raise UserError("This setting kept no table. Run it with record.tables=1 or more.")
        return q

    @cached_property
    def _rivals(self) -> list[list[SavedSetting]]:
        return list(group_by(self.settings, self.axes.conditions).values())

    def contests(self) -> list[Contest]:
        groups = self._rivals
        # Runs that were added until a verdict was in need its test, whatever came later.
        plans = (plan for source in self.sources.each for plan in source.plans[::-1])
        verdict = next((plan.verdict for plan in plans if plan.verdict), None)
        return [hold_contest(group, self.fresh, verdict) for group in groups]

    def winning_parts(self) -> list[Part]:
        """The entries to rerun on fresh streams: each algorithm's best, under each condition."""
        winners = (w for contest in self.contests() if contest.has_choice for w in contest.winners)
        return [part for winner in winners for part in winner.setting.parts]

    def read_extras(self) -> None:
        """Read the plans and confirmations again."""
        sources = self.sources
        for source in sources.each:
            source.read_plans()
        metrics = {setting.parts[0].question: setting.metric for setting in self.settings}
        done = [part for part in sources.read(CONFIRMATIONS) if part.runs]
        sources.confirmations = pool(
            done, lambda part: metrics.get(part.question, self.metric), sources.apart
        )

    def fresh(self, setting: SavedSetting) -> SavedSetting | None:
        fresh = self.sources.confirmations.get(signature(setting.parts[0], self.sources.apart))
        if not fresh or setting.metric not in fresh.scores:
            return None
        return replace(setting, parts=fresh.parts, values=fresh.values, scores=fresh.scores)


def judging(settings: list[SavedSetting]) -> list[str]:
    return [
        name
        for name in tables.metrics_of(settings)
        if any(setting.is_judged_by(name) for setting in settings)
    ]


def checked_metric(metric: str, settings: list[SavedSetting]) -> str:
    name, there = split_metric(metric)[0], judging(settings)
    if name not in (*METRICS, *tables.metrics_of(settings)):
        fix = (
            "To work out a new function, run the sweep's command with it." if ".py" in name else ""
        )
        raise UserError(f"metric={metric} is unknown. {fix or suggest(name, there or METRICS)}")
    if not there or any(setting.judged_by(metric).is_judged_by(name) for setting in settings):
        return metric  # there is none if every setting failed
    if name not in METRICS:
        raise UserError(f"metric={name}: say which way is better, with min:{name} or max:{name}.")
    raise UserError(f"metric={metric} cannot judge these runs. Choose from {', '.join(there)}.")


def _frame(columns: tables.Columns) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(columns).infer_objects()
