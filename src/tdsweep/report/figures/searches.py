"""What a search tried, and how the score changes around its winner."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tdsweep.analysis.labels import describe
from tdsweep.analysis.searches import Searched
from tdsweep.analysis.stats import mean_intervals
from tdsweep.analysis.sweep import Sweep
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import AxisFields, Fields, Key, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import drawable, fit_y, number_ticks, on_scale
from tdsweep.report.drawing.scores import Panel
from tdsweep.report.drawing.series import Series
from tdsweep.report.drawing.style import MUTED, Pen, interval_note

_SHADES = {
    "the worse half": (0, 0.5, "#9aa5b0"),
    "the better half": (0.5, 0.9, "#56B4E9"),
    "the best tenth": (0.9, 1, "#D55E00"),
}


class SlicesFields(AxisFields):
    x: Key


def _each_key(sweep: Sweep) -> list[Spec]:
    keys = dict.fromkeys(key for search in sweep.searches for key in search.slices)
    return [{"x": key, "name": f"sensitivity_{key}"} for key in keys]


def _by_condition(plot: Plot, key: str | None) -> dict[str, list[tuple[Pen, Searched]]]:
    pens, panels = plot.pens, defaultdict(list)
    for one in plot.sweep.searches:
        if key in one.slices if key else one.is_own_metric:
            title = describe(one.winner, plot.sweep.axes.conditions)
            panels[title].append((pens[one.winner.algo], one))
    return panels


def _dots(plot: Plot, ax: Axes, pen: Pen, x: Any, trials: Any) -> None:
    y = drawable([np.mean(trial.scores or np.nan) for trial in trials])
    look: dict[str, Any] = {"marker": ".", "ls": "", "ms": 3, "mew": 0, "alpha": 0.3}
    ax.plot(x, y, color=pen.color, rasterized=True, zorder=1, **look)
    plot.key["points tried, on a few runs each"] = Line2D([], [], color=MUTED, marker=".", ls="")


@figure(SlicesFields, 5, _each_key)
def slices(sweep: Sweep, x: str, *, ax: Target = None, **options: Any) -> Figure:
    """The metric along `x`, with the other parameters at the winner's values."""
    plot = Plot("slices", sweep, ax, {"x": x, **options})
    for panel, found in plot.panels(_by_condition(plot, x), f"no search went along {x}"):
        if spans := [one.record.spans[x] for _, one in found if x in one.record.spans]:
            scale = "log" if all(span.log for span in spans) else "linear"
            plot.options = {**plot.options, "xscale": scale}
        drawn = Panel(plot, panel, x, [Series(pen, one.slices[x]) for pen, one in found])
        drawn.draw()
        for pen, one in found:
            star: dict[str, Any] = {"marker": "*", "ms": 13, "mec": "white", "ls": "", "zorder": 5}
            at = drawn.places[one.winner.keys[x]] + drawn.shifts[pen.label]
            panel.plot(at, one.winner.score().mean, color=pen.color, **star)
            plot.key["the winner"] = Line2D([], [], color=MUTED, **star)
            if one.is_own_metric and (trials := [t for t in one.record.trials if x in t.values]):
                _dots(plot, panel, pen, [trial.values[x] for trial in trials], trials)
    drawn_points = [s for one in plot.sweep.searches for s in one.slices.get(x, ())]
    plot.notes.insert(0, "Lines hold the other parameters at the winner's values.")
    plot.notes.insert(1, interval_note(drawn_points, "Bars and bands" * plot.has_bands))
    return plot.finish(f"Sensitivity to {plot.axis_name(x, False)}", plot.axis_name(x))


@figure(AxisFields, 25, lambda sweep: [{}] * bool(sweep.searches))
def progress(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """The score of each round's leading point, against the runs spent."""
    plot = Plot("progress", sweep, ax, options)
    for panel, found in plot.panels(_by_condition(plot, None), "nothing was searched"):
        shown: list[float] = []
        for pen, one in found:
            record, trials = one.record, one.record.trials
            spent = np.cumsum([trial.runs for trial in trials])
            _dots(plot, panel, pen, spent, trials)
            if record.method == "random":
                merits = np.maximum.accumulate([record.merit(trial.scores) for trial in trials])
                x, scores = spent, np.repeat(record.direction * merits[:, None], 3, axis=1)
                plot.note("The line is the best so far, which luck flatters.")
            else:  # the first round has no leader but the luckiest
                x = spent[np.cumsum(list(map(len, record.rounds)))[1:] - 1]
                leaders = (
                    record.leader(k + 1).scores or [np.nan] for k in range(1, len(record.rounds))
                )
                scores = np.array([mean_intervals(np.array([own]))[0] for own in leaders])
                plot.note("From round 2, each round's leader, with its 95% interval in that round.")
            (plot.legend[pen.label],) = panel.plot(x, scores[:, 0], **pen.line)
            mean, low, high = scores.T
            plot.band(panel, x, low, high, pen.color)
            plot.record(panel, pen.label, runs=x, mean=mean, low=low, high=high)
            shown += [*scores[on_scale(scores[:, 0], record.direction)].ravel()]
            shown.append(one.winner.score().mean - 5 * record.direction * one.tolerance)
        number_ticks(panel.xaxis, 0, 1, whole=True)
        fit_y(plot, panel, shown)
        plot.ylabels[panel] = found[0][1].winner.definition().label
    return plot.finish("The search", "Runs spent")


@figure(Fields, 26)
def parallel(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """A line for each point that was tried, through its values and its rank."""
    plot = Plot("parallel", sweep, ax, options)
    keys = [*plot.sweep.axes.conditions, "algo"]
    panels = {describe(one.winner, keys): one for one in plot.sweep.searches}
    for panel, search in plot.panels(panels, "nothing was searched"):
        spans, points = search.record.spans, search.record.pooled(search.record.trials)
        values = {key: [point.values.get(key, np.nan) for point in points] for key in spans}
        ranks = 1 - np.arange(len(points)) / len(points)
        places = np.array([*([spans[key].place(v) for v in values[key]] for key in spans), ranks])
        for label, (low, high, color) in _SHADES.items():
            own = places[:, (low < ranks) & (ranks <= high)]
            panel.plot(own, color=color, alpha=0.3, linewidth=0.6)
            plot.legend[label] = Line2D([], [], color=color)
        names = [
            f"{plot.axis_name(key, False)}\n{s.low:g} to {s.high:g}" + " (log)" * s.log
            for key, s in spans.items()
        ]
        panel.set_xticks(range(len(places)), [*names, "rank"])
        panel.set_yticks([0, 1], ["low", "high"])
        panel.grid(axis="x", color=MUTED)
        plot.record(panel, "", **values, score=[np.mean(p.scores or np.nan) for p in points])
    plot.note("Each line is a point with a few runs, so its rank is rough.")
    return plot.finish("The points that were tried")
