"""Limits, scales and ticks."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from tdsweep.analysis.axes import is_geometric
from tdsweep.analysis.labels import brief, is_number
from tdsweep.common.errors import UserError
from tdsweep.report.drawing.canvas import Canvas
from tdsweep.report.drawing.style import GRID
from tdsweep.report.drawing.text import plain

MOST_TICKS = 8


def drawable(values: ArrayLike) -> np.ndarray:
    """Agg cannot draw a line to a point that lies 1e300 away."""
    return np.clip(values, -1e12, 1e12)


def on_scale(scores: ArrayLike, direction: int) -> np.ndarray:
    """False for the scores that are so much worse than most that they would flatten them."""
    merits = direction * np.asarray(scores, dtype=float)
    finite = merits[np.isfinite(merits)]
    if not finite.size or np.abs(finite).max() <= 1:  # shares need no protection
        return np.isfinite(merits)
    typical = np.quantile(finite, 1 / 3, method="higher")
    reach = max(6 * (finite.max() - typical), 3 * abs(typical))
    return np.isfinite(merits) & (merits >= typical - (reach or np.inf))


def fit_y(plot: Canvas, ax: Axes, shown: ArrayLike) -> tuple[float, float]:
    """Set the y axis to hold `shown`, unless the options say otherwise."""
    values = np.asarray(shown, dtype=float)
    log = plot.options.get("yscale") == "log"
    values = values[np.isfinite(values) & ((values > 0) | (not log))]
    if log and not values.size and np.isfinite(shown).any():
        raise UserError("yscale=log: nothing here is above 0. Use linear.")
    low, high = (values.min(), values.max()) if values.size else (0.1, 1.0)
    if log:
        ax.set_yscale("log")
        limits = (low / 1.2, high * 1.2)
    else:
        room = 0.08 * (high - low) or 0.05 * abs(high) or 0.5
        limits = (low - room, high + room)
    if not matplotlib.rcParams["axes.grid"]:
        ax.grid(axis="y", **GRID)
    ax.set_axisbelow(True)
    low, high = ax.set_ylim(*plot.options.get("ylim", limits))
    number_ticks(ax.yaxis, low, high)
    return low, high


def number(value: float, _: Any = None) -> str:
    value = round(float(value), 12) + 0.0  # a tick at zero can come as -1e-17
    if 1e6 <= abs(value) < 1e9 and value % 1e4 == 0:
        return f"{number(value / 1e6)}M"
    shown = f"{value:,.0f}" if 1000 <= abs(value) < 1e7 and value % 1 == 0 else f"{value:.6g}"
    return shown.replace("-", "−")


def number_ticks(axis: Axis, low: float, high: float, whole: bool = False) -> None:
    """Plain numbers, with no offset or power of ten to overlook."""
    if axis.get_scale() == "log":
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    elif axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(number))


def place_x(plot: Canvas, ax: Axes, key: str, values: Sequence) -> dict[Any, float]:
    """Set up the x axis for a key's sorted values, and give the place of each."""
    if not all(map(is_number, values)):
        name_ticks(plot, ax.xaxis, values, key)
        ax.set_xlim(-0.5, len(values) - 0.5)
        return {value: place for place, value in enumerate(values)}
    positive = [value for value in values if value > 0]
    spaced_by_ratio = "log" if is_geometric(positive) and values[0] >= 0 else "linear"
    if plot.options.get("xscale", spaced_by_ratio) == "log" and positive:
        if len(positive) == len(values):
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=positive[0], linscale=0.5)
    number_ticks(ax.xaxis, values[0], values[-1], all(isinstance(v, int) for v in values))
    places = ax.xaxis.get_transform().transform(np.array(values, dtype=float))
    if len(values) <= MOST_TICKS and (np.diff(places) >= 0.13 * np.ptp(places)).all():
        ax.set_xticks(values, [_short(value) for value in values])
    return {value: value for value in values}


def name_ticks(plot: Canvas, axis: Axis, values: Sequence, key: str = "") -> None:
    """Ticks at 0, 1, 2 ... named by `values`."""
    step = -(-len(values) // (MOST_TICKS if all(map(is_number, values)) else 48))
    names = [
        _short(v if is_number(v) or not key else plot.value_name(key, v)) for v in values[::step]
    ]
    axis.set_ticks(range(0, len(values), step), names)


def _short(value: Any) -> str:
    return brief(value, 3).replace("-", "−") if is_number(value) else plain(brief(value))
