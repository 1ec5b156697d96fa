"""Curves over training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tdsweep.analysis.curves import Curve, read_curve
from tdsweep.analysis.parts import NULL
from tdsweep.analysis.settings import Setting
from tdsweep.analysis.stats import tolerance_band
from tdsweep.analysis.sweep import Sweep
from tdsweep.metrics import CURVES, METRICS
from tdsweep.report.figures.canvas import MOST_PANELS, Plot, Target
from tdsweep.report.figures.marks import draw_exact, draw_published
from tdsweep.report.figures.scales import fit_y, number_ticks
from tdsweep.report.figures.series import champions
from tdsweep.report.figures.style import Pen, interval_note

MOST_SPREADS = 3  # more bands than this hide one another


def curves(sweep: Sweep, curve: str | None = None, *, ax: Target = None, **options: Any) -> Figure:
    """Each line's best setting over training: the mean, its interval and the spread of runs."""
    plot = Plot("curves", sweep, ax, {**options, **({"curve": curve} if curve else {})})
    name = curve or METRICS[plot.metric].curve or "returns"
    panels: dict[str, list[tuple[Pen, Setting, Curve]]] = {}
    for title, lines in champions(plot).items():
        # Panels past the last are only counted, so they need no reading.
        read = lines if len(panels) < MOST_PANELS or ax is not None else []
        found = [(pen, s, one) for pen, s in read if (one := read_curve(s, name))]
        if found or not read:
            panels[title] = found
    drawn = plot.panels(panels, f"no setting recorded the curve {name}")
    settings = [setting for _, found in drawn for _, setting, _ in found]
    plot.notes.insert(0, interval_note(settings, "Dark bands"))
    for axes, found in drawn:
        _panel(plot, axes, name, found)
    figure = plot.finish("Learning curves", ylabel=CURVES[name])
    for axes, found in drawn:
        by_steps = found[0][1].keys.get("steps", NULL) != NULL
        axes.set_xlabel("Step" if by_steps else "Episode", fontsize=10)
    return figure


def _panel(plot: Plot, ax: Axes, name: str, found: Sequence[tuple[Pen, Setting, Curve]]) -> None:
    shown = []
    for pen, setting, curve in found:
        mean, low, high = np.clip([curve.mean, curve.low, curve.high], -1e12, 1e12)
        marker = pen.marker if len(mean) == 1 else ""
        (line,) = ax.plot(curve.x, mean, marker=marker, color=pen.color, ls=pen.dashes, lw=1.2)
        plot.legend.setdefault(pen.label, line)
        ax.fill_between(curve.x, low, high, color=pen.color, alpha=0.3, linewidth=0)
        shown += draw_published(plot, ax, pen, [setting])
        if setting.status == "ok" or len(found) == 1:
            shown += list(_in_view(plot, name, curve))
        if len(found) <= MOST_SPREADS:
            _spread(plot, ax, pen, curve)
    shown += draw_exact(plot, ax, [setting for _, setting, _ in found], name)
    bottom, top = fit_y(plot, ax, shown)
    if any(((curve.mean < bottom) | (curve.mean > top)).any() for *_, curve in found):
        plot.note("Parts of the curves are off the scale.")
    ax.set_xscale(plot.options.get("xscale", "linear"))
    ax.margins(x=0.01)
    number_ticks(ax.xaxis, *ax.get_xlim(), whole=True)


def _in_view(plot: Plot, name: str, curve: Curve) -> np.ndarray:
    """The first episodes can be so long that the rest would be a flat line."""
    ends = np.array([curve.mean, curve.low, curve.high])
    late = ends[:, ends.shape[1] // 20 :]
    if name not in ("returns", "lengths") or plot.options.get("yscale") == "log":
        return ends.ravel()
    dwarfed = np.ptp(curve.mean) > 2 * np.ptp(late[0])
    return (late if dwarfed else ends).ravel()


def _spread(plot: Plot, ax: Axes, pen: Pen, curve: Curve) -> None:
    # A run takes an action or does not, so the spread of that share says nothing.
    if plot.options.get("curve") == "start_actions":
        return
    if (band := tolerance_band(curve.kept)) is not None:
        low, high = np.clip(band, -1e12, 1e12)
        ax.fill_between(curve.kept_x, low, high, color=pen.color, alpha=0.1, linewidth=0)
        plot.note(
            "Light bands hold 90% of single runs with 95% confidence"
            f" (from {len(curve.kept):,} runs, each averaged into {len(low):,} points)."
        )
