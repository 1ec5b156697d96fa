"""Curves over training."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tdsweep.analysis.curves import Curve, clock, read_curve, usual_curve
from tdsweep.analysis.settings import SavedSetting, group_by
from tdsweep.analysis.stats import tolerance_band
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.errors import UserError
from tdsweep.common.fields import Hint, Range
from tdsweep.common.phrases import span
from tdsweep.metrics import CURVES, METRICS
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import ExactFields, figure
from tdsweep.report.drawing.marks import draw_exact, draw_published
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import drawable, fit_y, number_ticks
from tdsweep.report.drawing.series import champions
from tdsweep.report.drawing.style import MUTED, Pen, interval_note

MOST_SPREADS = 3  # more bands than this hide one another
SPREAD_POINTS, MOST_LOGS, FEW_SETTINGS = 20, 6, 6


class CurvesFields(ExactFields):
    curve: str | None = None
    smooth: Annotated[int, Range(1), Hint("the episodes or steps to average, or 1 for none")] = 1


def _each_curve(sweep: Sweep) -> list[dict[str, Any]]:
    """The metric's, and each that the user asked to have noted."""
    metrics = (
        s.parts[0].metrics[name]
        for s in sweep.settings
        for name in s.scores
        if name not in METRICS or name in ("mean_greedy_return", "regret", "optimal_action")
    )
    noted = sorted(
        {metric.curve for metric in metrics if metric.curve}
        - {s.definition().curve for s in sweep.settings[:1]}
    )
    rivals = group_by(sweep.settings, sweep.axes.conditions).values()
    are_few = sweep.axes.tuned and not sweep.searches and max(map(len, rivals)) <= FEW_SETTINGS
    lines = {"lines": sweep.axes.parameters} if are_few else {}
    specs = [{"name": "learning_curves"}, *({"curve": name} for name in noted[:MOST_LOGS])]
    return [spec | lines for spec in specs]


@figure(CurvesFields, 20, _each_curve)
def curves(sweep: Sweep, curve: str | None = None, *, ax: Target = None, **options: Any) -> Figure:
    """Each line's best setting over training: the mean, its interval and the spread of runs."""
    plot = Plot("curves", sweep, ax, {**options, **({"curve": curve} if curve else {})})
    plot.sweep.check_curve(curve or "returns")

    def name_of(setting: SavedSetting) -> str:
        return curve or usual_curve(setting)

    def read(setting: SavedSetting) -> Curve | None:
        found = read_curve(setting, name_of(setting))
        if found and smooth and smooth > found.x[-1] + found.x[0]:
            raise UserError(f"smooth={smooth}: the runs are shorter than that. Give less.")
        return found and (found.averaged(smooth) if smooth else found.legible())

    smooth = plot.options.get("smooth")
    panels = champions(plot, read)
    drawn = plot.panels(panels, f"no setting recorded the curve {name_of(plot.sweep.settings[0])}")
    settings = [setting for _, found in drawn for _, setting, _ in found]
    plot.notes.insert(0, interval_note(settings, "Bands" * plot.has_bands))
    if smooth and smooth > 1:
        plot.note(f"A moving average over about {smooth:,} {clock(settings[0]).lower()}s.")
    else:
        _note_widths(plot, [line for _, found in drawn for line in found])
    for axes, found in drawn:
        name = name_of(found[0][1])
        plot.ylabels[axes] = CURVES[name].label if name in CURVES else name.replace("_", " ")
        plot.xlabels[axes] = clock(found[0][1])
        _panel(plot, axes, name, found)
    label = plot.ylabels[drawn[0][0]]
    is_usual = all(name_of(setting) == usual_curve(setting) for setting in settings)
    return plot.finish("Learning curves" if is_usual else f"{label} during training")


def _note_widths(plot: Plot, lines: Sequence[tuple[Pen, SavedSetting, Curve]]) -> None:
    for unit in ("Episode", "Step"):
        widths = {round(2 * curve.x[0] - 1) for _, s, curve in lines if clock(s) == unit}
        if max(widths, default=1) > 1:
            plot.note(f"A point averages about {span(widths)} {unit.lower()}s.")


def _panel(
    plot: Plot, ax: Axes, name: str, found: Sequence[tuple[Pen, SavedSetting, Curve]]
) -> None:
    shown, has_room = [], len(found) <= MOST_SPREADS and plot.options.get("xscale") != "log"
    has_room &= plot.has_bands
    for pen, setting, curve in found:
        mean, low, high = drawable([curve.mean, curve.low, curve.high])
        marker = pen.marker if len(mean) == 1 else ""
        (line,) = ax.plot(curve.x, mean, marker=marker, color=pen.color, ls=pen.dashes, lw=1.2)
        plot.legend.setdefault(pen.label, line)
        plot.band(ax, curve.x, low, high, pen.color, alpha=0.3)
        x = {clock(setting).lower(): curve.x}
        plot.record(ax, pen.label, **x, mean=curve.mean, low=curve.low, high=curve.high)
        shown += draw_published(plot, ax, pen, [setting])
        if setting.status == "ok" or len(found) == 1:
            shown += list(_in_view(plot, name, curve))
        # A run takes an action or does not, so the spread of that share says nothing.
        if has_room and name not in ("start_actions", "optimal_actions", "rewards"):
            shown += _spread(plot, ax, pen, curve)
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


def _spread(plot: Plot, ax: Axes, pen: Pen, curve: Curve) -> list[float]:
    """Gives the typical heights of its two edges."""
    # Extremes of single episodes are mostly noise, so each run is averaged over wider stretches.
    stretches = np.array_split(np.arange(len(curve.kept_x)), min(len(curve.kept_x), SPREAD_POINTS))
    with np.errstate(all="ignore"):  # diverged runs hold infinities
        runs = np.transpose([curve.kept[:, stretch].mean(axis=1) for stretch in stretches])
    if (band := tolerance_band(runs)) is None:
        return []
    band, x = drawable(band), [curve.kept_x[stretch].mean() for stretch in stretches]
    plot.band(ax, x, band[0], band[1], pen.color, alpha=0.08, zorder=0.5)
    plot.record(ax, f"{pen.label}, single runs", at=x, low=band[0], high=band[1])
    plot.key["90% of single runs"] = Patch(color=MUTED, alpha=0.15, linewidth=0)
    plot.note(
        "The pale areas hold 90% of single runs with 95% confidence"
        f" ({len(curve.kept):,} runs, each averaged in {band.shape[1]:,} stretches)."
    )
    return list(np.median(band, axis=1))
