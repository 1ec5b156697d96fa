"""Pictures of values and policies over a task's states."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tdsweep.analysis.states import StateLayout, Table
from tdsweep.analysis.stats import mean_intervals
from tdsweep.report.drawing.canvas import Canvas
from tdsweep.report.drawing.cells import colour_bar, record_cells, write_numbers
from tdsweep.report.drawing.scales import drawable, fit_y, name_ticks, number_ticks
from tdsweep.report.drawing.style import INK, PALETTE
from tdsweep.report.drawing.text import plain

BLANK, TIED = "#f0f0f0", "#d0d0d0"
MOST_NAMED = 9  # actions that get a colour and a name of their own


class Scene(NamedTuple):
    """The tables of one condition, which share a scale."""

    title: str
    layout: StateLayout
    tables: Sequence[Table]
    colors: Mapping[str, Any] = {}  # by name


def draw_states(canvas: Canvas, scenes: Sequence[Scene], policy: bool, lack: str) -> Figure:
    panels: dict[str, tuple] = {}
    for scene in scenes:
        if len(scene.layout.axes) == 1:
            panels[scene.title] = scene, None, ""
        elif not (policy and scene.layout.is_folded):
            for part in scene.layout.slices(scene.tables[0].v[0]):
                for table in scene.tables:
                    title = "; ".join(filter(None, (table.name, part, scene.title)))
                    panels[title] = scene, table, part
    shapes = [scene.layout.shape[-2:] for scene in scenes if len(scene.layout.axes) > 1]
    aspect = float(np.clip(max(r / c for r, c in shapes), 0.35, 1.3)) if shapes else None
    across = 2 if len(scenes[0].tables if scenes else ()) == 2 else 3
    drawn = canvas.panels(panels, lack, aspect, across)
    for ax, (scene, table, part) in drawn:
        if table is None:
            (_policy_line if policy else _value_lines)(canvas, ax, scene)
        else:
            (_policy_cells if policy else _value_cells)(canvas, ax, scene, table, part)
        *others, canvas.xlabels[ax] = scene.layout.axes
        canvas.ylabels[ax] = others[-1] if table else "Action" if policy else "Value"
    return canvas.finish("Greedy actions" if policy else "State values")


def _along(canvas: Canvas, ax: Axes, layout: StateLayout) -> np.ndarray:
    (labels,) = layout.axes.values()
    if all(isinstance(label, int | float) for label in labels):
        number_ticks(ax.xaxis, labels[0], labels[-1], whole=isinstance(labels[0], int))
        return np.array(labels)
    name_ticks(canvas, ax.xaxis, labels)
    return np.arange(len(labels))


def _value_lines(canvas: Canvas, ax: Axes, scene: Scene) -> None:
    x, shown = _along(canvas, ax, scene.layout), []
    for at, table in enumerate(scene.tables):
        v = drawable(table.v[:, : len(x)])
        mean, low, high = np.transpose(mean_intervals(v.T))
        color = INK if table.is_exact else scene.colors.get(table.name, PALETTE[at % len(PALETTE)])
        look: dict[str, Any] = {"ls": "--" if table.is_exact else "-", "lw": 1.3, "ms": 3.5}
        (line,) = ax.plot(x, mean, color=color, marker="o" * (len(x) <= 25), **look)
        canvas.band(ax, x, low, high, color)
        canvas.record(ax, table.name, state=x, mean=mean, low=low, high=high)
        canvas.legend[table.name] = line
        shown += list(mean)
        if len(v) > 1:
            canvas.note(f"Means, with 95% intervals, of the {len(v):,} runs that kept their table.")
    fit_y(canvas, ax, shown)


def _policy_line(canvas: Canvas, ax: Axes, scene: Scene) -> None:
    x, count = _along(canvas, ax, scene.layout), scene.tables[0].q.shape[2]
    for at, table in enumerate(scene.tables):
        states, actions = np.nonzero(table.best[: len(x)])
        color = INK if table.is_exact else scene.colors.get(table.name, PALETTE[at % len(PALETTE)])
        size = 2.5 if table.is_exact else max(10 - 2 * at, 4) * (1 if len(x) <= 25 else 0.5)
        look: dict[str, Any] = {"mfc": color if table.is_exact else "none", "color": color}
        (canvas.legend[table.name],) = ax.plot(x[states], actions, "o", ms=size, **look)
        canvas.record(ax, table.name, state=x[states], action=actions)
    name_ticks(canvas, ax.yaxis, [scene.layout.action(a) for a in range(count)])
    ax.set_ylim(-0.5, count - 0.5)
    canvas.note("Every action that ties for the best has a mark.")
    _note_run(canvas, scene)


def _note_run(canvas: Canvas, scene: Scene) -> None:
    if not all(table.is_exact for table in scene.tables):
        canvas.note("Learnt tables are those of the first run.")


def _image(canvas: Canvas, ax: Axes, scene: Scene, colours: np.ndarray) -> float:
    """Gives the width of a cell, in points. Rows count downward, and any other axis upward."""
    (name, rows), (_, columns) = list(scene.layout.axes.items())[-2:]
    ax.imshow(
        colours, origin="upper" if name == "row" else "lower", aspect="auto", interpolation="none"
    )
    name_ticks(canvas, ax.xaxis, columns)
    name_ticks(canvas, ax.yaxis, rows)
    _note_run(canvas, scene)
    return 72 * min(canvas.panel_width / len(columns), 2.2 * canvas.panel_height / len(rows))


def _value_cells(canvas: Canvas, ax: Axes, scene: Scene, table: Table, part: str) -> None:
    layout = scene.layout
    pool = np.ma.masked_invalid([[*layout.slices(t.v[0]).values()] for t in scene.tables])
    limits = (pool.min(), pool.max()) if pool.count() else (0, 1)
    scale = ScalarMappable(Normalize(*limits), colormaps["viridis"].with_extremes(bad=BLANK))
    values = layout.slices(table.v[0])[part]
    if (width := _image(canvas, ax, scene, scale.to_rgba(values))) >= 21:
        is_share = max(map(abs, limits)) < 10
        write_numbers(ax, values.round(2 if is_share else 1), scale, 3, min(width / 3.6, 8))
    colour_bar(ax, scale)
    record_cells(canvas, ax, values)
    if layout.is_folded:
        canvas.note(f"A cell shows the highest value over {' and '.join([*layout.axes][:-2])}.")
    for path in table.paths:
        *_, rows, columns = np.unravel_index(path, layout.shape)
        (canvas.key["greedy games"],) = ax.plot(columns, rows, ".-", color="#D55E00", lw=1, ms=4)
    if np.isnan(values).any():
        canvas.key["never acted in"] = Patch(color=BLANK)


def _policy_cells(canvas: Canvas, ax: Axes, scene: Scene, table: Table, part: str) -> None:
    best = scene.layout.slices(table.best)[part]
    count, ties, first = best.shape[2], best.sum(axis=2), best.argmax(axis=2)
    colours = colormaps["viridis"](np.linspace(0.3, 1, count))
    if count <= MOST_NAMED:
        colours = 0.45 + 0.55 * np.array([to_rgba(color) for color in PALETTE[:count]])
        for action in np.unique(first[ties == 1]):
            canvas.legend[scene.layout.action(action)] = Patch(color=colours[action])
    rows, columns, actions = np.nonzero(best)
    canvas.record(ax, "", row=rows, column=columns, action=actions)
    image = colours[first]
    image[ties > 1], image[ties == 0] = to_rgba(TIED), to_rgba(BLANK)
    width = _image(canvas, ax, scene, image)
    for row, column in np.argwhere(ties) if width >= 10 else ():
        names = [scene.layout.action(action) for action in np.flatnonzero(best[row, column])]
        words = ("" if max(map(len, names)) == 1 and not names[0].isdigit() else ",").join(names)
        if 4.9 * len(words) < width:
            ax.text(column, row, plain(words), ha="center", va="center", size=7.5, color=INK)
    if (ties > 1).any():
        canvas.key["several tie"] = Patch(color=TIED)
