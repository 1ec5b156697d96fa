"""A grid's cells, start, goal and wind."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from tdsweep.analysis.grids import TERRAIN, cells_of
from tdsweep.report.drawing.style import MUTED

GROUND = {"#": "#3a3a3a", "C": "#b3a79b", "H": "#000000"}
FLOOR = "#f0f0f0"
MOST_ARROWS = 2500  # and of cells that are ruled


def draw_terrain(ax: Axes, env: Mapping[str, Any], floor: np.ndarray | None = None) -> list[str]:
    """Draw a grid over the colours `floor` [row, column, 4]. Gives the letters of its terrain."""
    cells = cells_of(env)
    image = np.full((*cells.shape, 4), to_rgba(FLOOR)) if floor is None else floor.copy()
    image[cells == "G"] = to_rgba("white")
    for letter, color in GROUND.items():
        image[cells == letter] = to_rgba(color)
    ax.imshow(image, interpolation="none")
    rows, columns = cells.shape
    if cells.size <= MOST_ARROWS:
        ax.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, color="white", linewidth=0.5)
        ax.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, color="white", linewidth=0.5)
    box = {"boxstyle": "circle,pad=0.12", "facecolor": "white", "linewidth": 0}
    for row, column in np.argwhere(np.isin(cells, ["S", "G"]))[:50]:
        look: dict[str, Any] = {"size": 8, "weight": "bold", "bbox": box, "zorder": 6}
        ax.text(column, row, cells[row, column], ha="center", va="center_baseline", **look)
    wind = {column: push for column, push in enumerate(env["wind"]) if push}
    ax.set_xticks(list(wind), [f"{'↑' if push > 0 else '↓'}{abs(push)}" for push in wind.values()])
    ax.set_yticks([])
    ax.tick_params(length=0, labelsize=8)
    ax.spines[:].set(visible=True, color=MUTED, linewidth=0.6)
    return [letter for letter in TERRAIN if letter in cells]
