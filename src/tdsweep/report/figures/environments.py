"""Algorithms over several tasks: which need tuning, and how their single runs compare."""

import itertools
import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tdsweep.analysis.environments import Robustness, across_environments
from tdsweep.analysis.labels import qualified
from tdsweep.analysis.profiles import improvement as chance_of_improving
from tdsweep.analysis.profiles import profile
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.tables import spelt_out
from tdsweep.common.phrases import count
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import AxisFields, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.style import GRID, MUTED

SCALED = "On each task, 0 and 1 are the 5th and 95th percentiles of all that was tried."
MOST_FOR_ALL_PAIRS = 4


def _if_several(sweep: Sweep) -> list[Spec]:
    return [{}] * any(key.startswith("env") for key in sweep.axes.conditions)


def _by_condition(plot: Plot) -> dict[str, list[Robustness]]:
    panels = defaultdict(list)
    for result in across_environments(plot.sweep.contests(), plot.sweep.axes):
        panels[result.condition].append(result)
    return panels


def _note_runs(plot: Plot, mark: str, results: list[Robustness]) -> None:
    runs = count(min(len(runs) for one in results for runs in one.finals), "run")
    tasks = count(results[0].environments, "task")
    plot.note(f"{mark}: 95% bootstrap intervals over seeds." * plot.has_bands)
    plot.note(f"Each algorithm's winners on {tasks}, with at least {runs} each.")


@figure(AxisFields, 50, _if_several)
def environments(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """Each algorithm's sensitivity T - C against its tuned performance T."""
    plot = Plot("environments", sweep, ax, options)
    shared = {
        c: [r for r in own if math.isfinite(r.shared)] for c, own in _by_condition(plot).items()
    }
    panels = {name: results for name, results in shared.items() if results}
    for panel, results in plot.panels(panels, "no setting ran in several environments"):
        for result in results:
            pen, t, gap = plot.pens[result.algo], result.tuned, result.sensitivity
            ends = [t.low, t.high, math.nan, t.mean, t.mean]
            heights = [gap.mean, gap.mean, math.nan, gap.low, gap.high]
            panel.plot(ends, heights, color=pen.color, linewidth=1.2, visible=plot.has_bands)
            point = panel.plot(t.mean, gap.mean, pen.marker, color=pen.color, markersize=8)
            plot.legend[qualified(pen.label, result.held_at)] = point[0]
            plot.record(panel, pen.label, **spelt_out("T", t), **spelt_out("sensitivity", gap))
        panel.grid(**GRID)
        panel.margins(0.1)
        runs = count(min(result.runs for result in results), "run")
        plot.note(f"Bars: 95% bootstrap intervals, n = {runs} a setting.")
    plot.note("T is the mean normalised score with the best setting for each environment,")
    plot.note("C that with one setting for all. Lower right is better.")
    return plot.finish("Across environments", "Tuned performance T", "Sensitivity T − C")


@figure(AxisFields, 52, _if_several)
def profiles(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """The share of all runs, over the tasks, that score above each threshold."""
    plot = Plot("profiles", sweep, ax, options)
    for panel, results in plot.panels(_by_condition(plot), "no algorithm ran on several tasks"):
        scores = np.concatenate([runs for result in results for runs in result.finals])
        low, high = options.get("xlim", (max(np.quantile(scores, 0.01), -1), scores.max()))
        x = np.linspace(low - 0.02 * (high - low), high, 120)
        for result in results:
            pen, (mean, below, above) = (
                plot.pens[result.algo],
                np.transpose(profile(result.finals, x)),
            )
            (plot.legend[qualified(pen.label, result.held_at)],) = panel.plot(x, mean, **pen.line)
            plot.band(panel, x, below, above, pen.color, alpha=0.15)
            plot.record(panel, pen.label, threshold=x, mean=mean, low=below, high=above)
        panel.grid(**GRID)
        _note_runs(plot, "Bands", results)
    plot.note(f"{SCALED} Higher is better.")
    return plot.finish("Performance profiles", "Normalised score τ", "Share of runs above τ")


@figure(AxisFields, 54, _if_several)
def improvement(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """The chance that a run of one algorithm beats a run of another, on a random task."""
    plot, panels = Plot("improvement", sweep, ax, options), {}
    for condition, results in _by_condition(plot).items():
        pairs = list(itertools.combinations(sorted(results, key=lambda r: -r.iqm.mean), 2))
        if pairs:
            panels[condition] = pairs[
                : None if len(results) <= MOST_FOR_ALL_PAIRS else len(results) - 1
            ]
    rows = max(map(len, panels.values()), default=0)
    is_narrow = options.get("width", 9) < 5 * min(len(panels), 3)
    lack = "no two algorithms ran on several tasks"
    gap = "\n" if is_narrow else " "
    for panel, pairs in plot.panels(panels, lack, aspect=0.2, lines=(1.4 + is_narrow) * rows):
        for row, (ours, theirs) in enumerate(pairs):
            chance, pen = chance_of_improving(ours.finals, theirs.finals), plot.pens[ours.algo]
            panel.plot(chance[1:], [row] * 2, color=pen.color, linewidth=2, visible=plot.has_bands)
            panel.plot(chance.mean, row, pen.marker, color=pen.color, clip_on=False)
            plot.record(panel, f"{ours.algo} over {theirs.algo}", **chance._asdict())
        panel.set_yticks(
            range(len(pairs)), [plot.named(f"{a.algo}{gap}over {b.algo}") for a, b in pairs]
        )
        plot.key["even odds"] = panel.axvline(0.5, color=MUTED, linewidth=0.8, linestyle="--")
        panel.set(xlim=(0, 1), ylim=(len(pairs) - 0.5, -0.5))
        _note_runs(plot, "Bars", [result for pair in pairs for result in pair])
    return plot.finish("Probability of improvement", "Chance that its run is the better")
