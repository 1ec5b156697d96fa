"""A score against two keys."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from tdsweep.analysis.filters import check_keys
from tdsweep.analysis.labels import differing, fixed_in, levels, qualified
from tdsweep.analysis.settings import SavedSetting, best, group_by
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.tables import key_columns
from tdsweep.common.errors import UserError
from tdsweep.common.phrases import count
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.cells import colour_bar, write_numbers
from tdsweep.report.drawing.kinds import Fields, Key, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import name_ticks, on_scale
from tdsweep.report.drawing.style import sample_size

MOST_CELLS, MOST_AUTOMATIC = 250_000, 6
BLANK, OUTLINE = "#d9d9d9", "#D55E00"


class HeatmapFields(Fields):
    x: Key
    y: Key


def _first_pairs(sweep: Sweep) -> list[Spec]:
    if sweep.searches:
        return []
    pairs = itertools.combinations(sweep.axes.independent(sweep.axes.tuned), 2)
    return [{"x": x, "y": y} for x, y in itertools.islice(pairs, MOST_AUTOMATIC)]


@figure(HeatmapFields, 30, _first_pairs)
def heatmap(sweep: Sweep, x: str, y: str, *, ax: Target = None, **options: Any) -> Figure:
    """The metric against `x` and `y`, at the best of the other parameters."""
    plot = Plot("heatmap", sweep, ax, {"x": x, "y": y, **options})
    if x == y:
        raise UserError(f"y={y} repeats x. Give another key.")
    axes, settings = plot.sweep.axes, plot.sweep.settings
    check_keys([x, y], (setting.keys for setting in settings))
    if lacking := sum(None in s.at([x, y]) for s in settings):
        plot.note(f"Not shown: {count(lacking, 'setting')} without both keys.")
    settings = [s for s in settings if s.metric in s.scores and None not in s.at([x, y])]
    conditions = axes.apart_from([x, y], axes.conditions)
    titles = conditions + axes.apart_from([x, y], ["algo"])
    keys = axes.apart_from([x, y], differing(settings, axes.choices))
    panels = {
        qualified(title.replace("algo=", ""), fixed_in(group, keys)): group
        for title, group in plot.grouped(settings, titles).items()
        if 1 < len(levels(group, x)) * len(levels(group, y)) <= MOST_CELLS
    }
    drawn = plot.panels(panels, f"{x} and {y} form no grid")
    plot.note(f"Means of {sample_size(settings)}; intervals are in its CSV file.")
    cells = [_cells(plot, group, x, y) for _, group in drawn]
    # Algorithms share a colour scale; conditions, whose scores do not compare, do not.
    pools = plot.grouped((setting for one in cells for setting in one.values()), conditions)
    for (panel, group), one in zip(drawn, cells, strict=True):
        (name,) = plot.grouped(group[:1], conditions)
        _panel(plot, panel, one, _scale(pools[name]))
    label = "Score" if plot.is_mixed else settings[0].definition().label
    title = f"{label} by {plot.axis_name(x, False)} and {plot.axis_name(y, False)}"
    return plot.finish(title, plot.axis_name(x), plot.axis_name(y))


def _cells(
    plot: Plot, settings: Sequence[SavedSetting], x: str, y: str
) -> dict[tuple, SavedSetting]:
    groups = group_by(settings, [x, y])
    if len(groups) < len(settings):
        plot.note("Each cell is the best over the other parameters.")
    return {cell: best(group) for cell, group in groups.items()}


def _scale(settings: Sequence[SavedSetting]) -> ScalarMappable:
    direction = settings[0].direction
    scores = np.array([s.score().mean for s in settings if s.can_win])
    shown = scores[on_scale(scores, direction)] if scores.size else np.zeros(1)
    colours = colormaps["viridis" if direction > 0 else "viridis_r"]
    colours = colours.with_extremes(bad=BLANK, under="black", over="black")
    return ScalarMappable(Normalize(shown.min(), shown.max()), colours)


def _panel(plot: Plot, ax: Axes, cells: dict[tuple, SavedSetting], scale: ScalarMappable) -> None:
    direction = next(iter(cells.values())).direction
    xs, ys = (levels(cells.values(), plot.options[axis]) for axis in "xy")
    column, row = ({value: at for at, value in enumerate(values)} for values in (xs, ys))
    scores = np.full((len(ys), len(xs)), np.nan)
    for (x, y), setting in cells.items():
        if setting.can_win:
            scores[row[y], column[x]] = setting.score().mean
    ax.imshow(scale.to_rgba(scores), origin="lower", aspect="auto", interpolation="none")
    name_ticks(plot, ax.xaxis, xs, plot.options["x"])
    name_ticks(plot, ax.yaxis, ys, plot.options["y"])
    mean, low, high = np.transpose([setting.score() for setting in cells.values()])
    keys = key_columns(list(cells.values()), [plot.options["x"], plot.options["y"]])
    plot.record(ax, "", **keys, mean=mean, low=low, high=high)
    if len(xs) <= 2.1 * (plot.panel_width - 0.4) and len(ys) <= 5.5 * plot.panel_height:
        write_numbers(ax, scores, scale)
    if np.isnan(scores).any():
        plot.legend["diverged or not run"] = Patch(color=BLANK)
    if not np.isnan(scores).all():
        at = np.unravel_index(np.nanargmax(direction * scores), scores.shape)
        corner = (float(at[1]) - 0.5, float(at[0]) - 0.5)
        ax.add_patch(Rectangle(corner, 1, 1, fill=False, ec=OUTLINE, lw=2, clip_on=False, zorder=5))
        plot.legend["top score"] = Line2D(
            [], [], ls="", marker="s", mfc="none", mec=OUTLINE, mew=2, ms=9
        )
    extend: Literal["neither", "min", "max"] = "neither"
    if ((scores < scale.norm.vmin) | (scores > scale.norm.vmax)).any():
        extend = "min" if direction > 0 else "max"
        plot.legend["off the scale"] = Patch(color="black")
    colour_bar(ax, scale, extend=extend)
