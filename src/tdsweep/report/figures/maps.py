"""Maps of grid tasks: the layout, the learned values and the greedy policy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from tdsweep.analysis.grids import TERRAIN, cell_values, cells_of, is_on_grid
from tdsweep.analysis.labels import describe, levels, order
from tdsweep.analysis.settings import SavedSetting, group_by
from tdsweep.analysis.sweep import Sweep
from tdsweep.numerics.maths import best_actions
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.cells import colour_bar, record_cells
from tdsweep.report.drawing.kinds import Fields, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.style import INK
from tdsweep.report.drawing.terrain import FLOOR, GROUND, MOST_ARROWS, draw_terrain

PATH = "#D55E00"
# Paler than viridis and without its darkest part, so that dark arrows show on every cell.
_VALUES = ListedColormap(colormaps["viridis"](np.linspace(0.35, 1, 128)) * 0.7 + 0.3)


@figure(Fields, 60, lambda sweep: [{}])
def maps(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """The first run of each algorithm's winner: values, greedy actions and its greedy path."""
    plot = Plot("maps", sweep, ax, options)
    panels = _winners_on_grids(plot)
    shown = list(panels.values())[: plot.room]
    envs = {setting: setting.parts[0].entry.config()["env"] for setting in shown}
    values = {s: cell_values(envs[s], s.read("q")[0]["q"][0]) for s in shown}
    aspect = float(np.clip(max((len(v) / len(v[0]) for v in values.values()), default=1), 0.2, 1.1))
    across = 2 if len(levels(shown, "algo")) == 2 else 3
    drawn = plot.panels(panels, "no winner on a grid kept its table", aspect, across)
    plot.note("One run of each winner. Colour: a cell's highest value. Arrows: greedy actions.")
    # Algorithms share a colour scale; conditions, whose values do not compare, do not.
    conditions = plot.sweep.axes.conditions
    pools = group_by(shown, conditions)
    for panel, setting in drawn:
        pool = np.ma.masked_invalid([values[other] for other in pools[setting.at(conditions)]])
        limits = (pool.min(), pool.max()) if pool.count() else (0, 1)
        scale = ScalarMappable(Normalize(*limits), _VALUES.with_extremes(bad=FLOOR))
        colour_bar(panel, scale)
        record_cells(plot, panel, values[setting])
        _panel(plot, panel, setting, envs[setting], scale.to_rgba(values[setting]))
    return plot.finish("Learned values and greedy paths")


def _winners_on_grids(plot: Plot) -> dict[str, SavedSetting]:
    keys = [*plot.sweep.axes.conditions, "algo", *plot.sweep.axes.choices]
    panels: dict[str, SavedSetting] = {}
    for contest in plot.sweep.contests():
        for setting in sorted((w.setting for w in contest.winners), key=lambda s: order(s.algo)):
            if is_on_grid(setting) and (len(panels) >= plot.room or setting.stack("q") is not None):
                panels[describe(setting, keys).replace("algo=", "")] = setting
    return panels


def _panel(
    plot: Plot, ax: Axes, setting: SavedSetting, env: Mapping[str, Any], floor: np.ndarray
) -> None:
    for letter in draw_terrain(ax, env, floor):
        plot.legend[TERRAIN[letter]] = Patch(color=GROUND[letter])
    if any(env["wind"]):
        plot.note("Under each column: its wind.")
    for arrays in setting.read("q", "moves")[:1]:
        _arrows(ax, env, arrays["q"][0], arrays["moves"])
    if (paths := setting.stack("paths")) is not None:
        states = paths[0][paths[0] >= 0]
        rows, columns = np.divmod(states, len(env["map"][0]))
        _path(ax, cells_of(env), states.tolist(), PATH)
        plot.record(ax, "greedy path", row=rows, column=columns)
        plot.legend["greedy path"] = Line2D([], [], color=PATH, linewidth=2.2)


def _arrows(ax: Axes, env: Mapping[str, Any], q: np.ndarray, moves: np.ndarray) -> None:
    values = cell_values(env, q)
    states, actions = np.nonzero(best_actions(q[: values.size]) & ~np.isnan(values.reshape(-1, 1)))
    if q.shape[1] > 1 and 0 < len(states) <= MOST_ARROWS:  # prediction has no actions to show
        rows, columns = np.divmod(states, values.shape[1])
        steps = moves[actions] / np.maximum(np.hypot(*moves[actions].T), 1)[:, None] * 0.55
        look: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "units": "xy", "scale": 1}
        look |= {"pivot": "middle", "width": 0.05, "headwidth": 4.5, "color": INK, "zorder": 4}
        ax.quiver(columns, rows, steps[:, 1], steps[:, 0], **look)


def _path(ax: Axes, cells: np.ndarray, states: Sequence[int], color: Any) -> None:
    rows, columns = np.divmod(states, cells.shape[1])
    outline = [withStroke(linewidth=4.5, foreground="white")]
    ax.plot(columns, rows, color=color, linewidth=2.6, path_effects=outline, zorder=3)
    if states:
        arrived = cells.flat[states[-1]] == "G"
        outcome = f"{len(states) - 1} steps" if arrived else "does not reach the goal"
        ax.title.set_text(f"{ax.get_title()}\n{outcome}")
