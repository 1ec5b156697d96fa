"""A score against one key: curves for numbers, point ranges for names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tdsweep.analysis.filters import same
from tdsweep.analysis.labels import differing, is_number, levels
from tdsweep.analysis.settings import SavedSetting, best, group_by
from tdsweep.analysis.tables import key_columns
from tdsweep.report.drawing.marks import draw_exact, draw_published
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import drawable, fit_y, number, on_scale, place_x
from tdsweep.report.drawing.series import Series, split
from tdsweep.report.drawing.style import MUTED, Pen, interval_note

MOST_MARKERS, MOST_OFF_SCALE_LABELS = 25, 4


def against(plot: Plot, x: str, title: str, xlabel: str) -> Figure:
    panels = split(plot, x)
    swept = {name: lines for name, lines in panels.items() if len(_values(lines, x)) > 1}
    if plot.is_mixed and x in plot.sweep.axes.conditions:  # a task may be alone with its metric
        swept = panels
    for ax, lines in plot.panels(swept or panels, f"no setting has both {x} and a score"):
        Panel(plot, ax, x, lines).draw()
    plot.notes.insert(0, interval_note(plot.sweep.settings, "Bars and bands" * plot.has_bands))
    greedy = [setting for setting in plot.sweep.settings if setting.metric == "greedy_return"]
    cut = [setting.score("greedy_truncated").mean for setting in greedy]
    if not np.isnan(cut).all():
        plot.note(f"Up to {np.nanmax(cut):.0%} of a setting's games ran to the limit of steps.")
    return plot.finish(title, xlabel)


def _values(lines: Sequence[Series], x: str) -> list:
    return levels((setting for line in lines for setting in line.settings), x)


class Panel:
    def __init__(self, plot: Plot, ax: Axes, x: str, lines: Sequence[Series]) -> None:
        self.plot, self.ax, self.x, self.lines = plot, ax, x, lines
        values = _values(lines, x)
        self.numeric = all(map(is_number, values))
        self.places = place_x(plot, ax, x, values)
        self.settings = [setting for line in lines for setting in line.settings]
        self.metric, self.direction = self.settings[0].metric, self.settings[0].direction
        plot.ylabels[ax] = self.settings[0].definition().label
        self.points: list[tuple[Pen, float, float, float, float]] = []  # x, mean, low, high
        self.shifts: dict[str, float] = {}  # of lines that stand side by side
        self.marks: list[float] = []

    def draw(self) -> None:
        for index, line in enumerate(self.lines):
            side_by_side = not self.numeric and self.x != "algo"
            shift = (index - (len(self.lines) - 1) / 2) * min(0.2, 0.7 / len(self.lines))
            self.shifts[line.pen.label] = shift * side_by_side
            self._line(line, shift * side_by_side)
        self.marks += draw_exact(self.plot, self.ax, self.settings, self.metric)
        scores = np.array([point[2:] for point in self.points])
        is_log = self.plot.options.get("yscale") == "log"
        shown = scores if is_log else scores[on_scale(scores[:, 0], self.direction)]
        self._mark_missing(*fit_y(self.plot, self.ax, [*shown.ravel(), *self.marks]))

    def _line(self, line: Series, shift: float) -> None:
        plot, pen = self.plot, line.pen
        bests = self._best_at_each(line.settings)
        handle = self._trace(pen, bests, shift)
        if self.x != "algo":
            plot.legend.setdefault(pen.label, handle)
        if len(bests) < len(line.settings):
            algos = "algorithms and " * (
                self.x != "algo" and bool(differing(line.settings, ["algo"]))
            )
            plot.note(f"Each point is the best over the other {algos}parameters.")
        # Along a condition there is no one winner at which to slice.
        if self.x not in plot.sweep.axes.conditions and (cut := self._slice(line)) != bests:
            self._trace(replace(pen, dashes=":"), cut, shift + 0.06 * (not self.numeric), True)
            look: dict[str, Any] = {
                "ls": ":" * self.numeric,
                "marker": "o",
                "mfc": "white",
                "ms": 4,
            }
            plot.key["at the winner's other values"] = Line2D([], [], color=MUTED, **look)
        self._mark_unfinished(pen, bests, shift)
        self.marks += draw_published(plot, self.ax, pen, line.settings, self._place)

    def _mark_unfinished(self, pen: Pen, settings: Sequence[SavedSetting], shift: float) -> None:
        """Where a run counts with its whole budget, the mean is only a lower bound."""
        reached = settings[0].definition().reached
        for setting in settings if reached else ():
            if (share := 1 - setting.score(reached).mean) > 0:
                at = self.places[setting.keys[self.x]] + shift, setting.score().mean
                look: dict[str, Any] = {"marker": "^", "ms": 9, "mfc": "white", "ls": ""}
                self.ax.plot(*at, color=pen.color, zorder=4, **look)
                words: dict[str, Any] = {"ha": "center", "size": 6.5, "color": pen.color}
                self.ax.annotate(f"{share:.0%}", at, (0, 7), textcoords="offset points", **words)
                label = "at least: this share of the runs never got there"
                self.plot.key[label] = Line2D([], [], color=MUTED, **look)

    def _place(self, at: Any) -> float | None:
        if self.numeric and is_number(at):
            return at
        return next((place for value, place in self.places.items() if same(value, at)), None)

    def _best_at_each(self, settings: Sequence[SavedSetting]) -> list[SavedSetting]:
        bests = [best(group) for group in group_by(settings, [self.x]).values()]
        return sorted(bests, key=lambda setting: self.places[setting.keys[self.x]])

    def _slice(self, line: Series) -> list[SavedSetting]:
        axes = self.plot.sweep.axes
        winner = best(self.settings if self.x == "algo" else line.settings)
        fixed = [key for key in axes.apart_from([self.x], axes.tuned) if key in winner.keys]
        return self._best_at_each(
            [
                setting
                for setting in line.settings
                if all(setting.keys.get(key) in (None, winner.keys[key]) for key in fixed)
            ]
        )

    def _trace(
        self, pen: Pen, settings: Sequence[SavedSetting], shift: float, hollow: bool = False
    ) -> Line2D:
        x = [self.places[setting.keys[self.x]] + shift for setting in settings]
        scores = [s.score() if s.can_win else [np.nan] * 3 for s in settings]
        ends = np.reshape(scores, (-1, 3)).T
        self.points += zip([pen] * len(x), x, *ends, strict=True)
        keys = key_columns(settings, dict.fromkeys([self.x, *self.plot.sweep.axes.parameters]))
        numbers = dict(zip(("mean", "low", "high"), ends, strict=True))
        line, runs = pen.label + " at the winner" * hollow, [s.runs for s in settings]
        self.plot.record(self.ax, line, **keys, **numbers, runs=runs)
        mean, low, high = drawable(ends)
        style = {**pen.line, "marker": pen.marker if len(x) <= MOST_MARKERS else ""}
        style |= {"markersize": 4 if self.numeric else 6, "zorder": 3}
        if hollow:
            style |= {"markerfacecolor": "white", "linewidth": 1.1, "zorder": 2.5}
            style |= {"marker": pen.marker, "markevery": -(-len(x) // MOST_MARKERS) or 1}
        if self.numeric and len(x) > 5:
            # The interval of a score that is far off the scale can cover the whole panel.
            bottom, top = self.plot.options.get("ylim", (-np.inf, np.inf))
            near = on_scale(mean, self.direction) & (bottom <= mean) & (mean <= top)
            self.plot.band(self.ax, x, low, high, pen.color, where=near)
        elif self.plot.has_bands:
            self.ax.vlines(x, low, high, color=pen.color, linewidth=1.2)
        if not self.numeric:
            style["linestyle"] = ""
        return self.ax.plot(x, mean, **style)[0]

    def _mark_missing(self, bottom: float, top: float) -> None:
        """Triangles on the edge for scores beyond it, and crosses for diverged settings."""
        worst = int(self.direction < 0)
        marks: dict[tuple[Any, str, int], dict[float, float]] = {}
        for pen, x, mean, _, _ in self.points:
            if not bottom <= mean <= top:
                shape = ("x", worst) if np.isnan(mean) else ("v", 0) if mean < bottom else ("^", 1)
                marks.setdefault((pen.color, *shape), {}).setdefault(x, mean)
        few = sum(map(len, marks.values())) <= MOST_OFF_SCALE_LABELS
        edges = self.ax.get_xaxis_transform()
        for layer, ((color, marker, edge), means) in enumerate(marks.items()):
            style: dict[str, Any] = {"marker": marker, "linestyle": "", "clip_on": False}
            # Marks at one place nest, so that each stays visible.
            size = max(min(3.5 + 2.5 * len(marks), 11) - 2.5 * layer, 2)
            self.ax.plot(
                list(means), [edge] * len(means), color=color, transform=edges, ms=size, **style
            )
            label = "diverged" if marker == "x" else "off the scale"
            self.plot.key.setdefault(label, Line2D([], [], color=MUTED, **style))
            if few and marker != "x":
                x = max(means, key=lambda at: abs(means[at]))
                self.ax.annotate(
                    number(float(f"{means[x]:.3g}")),
                    (x, edge),
                    (0, -7 if edge else 7),
                    xycoords=edges,
                    textcoords="offset points",
                    ha="center",
                    va="top" if edge else "bottom",
                    fontsize=8,
                    color=color,
                    bbox={"facecolor": "white", "linewidth": 0, "pad": 0.8},
                )
