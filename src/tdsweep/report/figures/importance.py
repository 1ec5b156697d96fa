"""Which parameters matter."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tdsweep.analysis import importance as anova
from tdsweep.analysis.labels import describe
from tdsweep.analysis.settings import group_by
from tdsweep.analysis.sweep import Sweep
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import Fields, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import name_ticks
from tdsweep.report.drawing.style import NEUTRAL, sample_size

MOST_BARS = 11


def _has_several(sweep: Sweep) -> list[Spec]:
    counts = (len(one.record.spans) for one in sweep.searches)
    return [{}] * (max(counts, default=len(sweep.axes.independent(sweep.axes.parameters))) > 1)


@figure(Fields, 40, _has_several)
def importance(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """The share of the variance of single runs that is due to each parameter, pair and the seed."""
    plot = Plot("importance", sweep, ax, options)
    axes, panels = plot.sweep.axes, {}
    for one in plot.sweep.searches:
        if one.is_own_metric and (shares := anova.importance_in_search(one.record)):
            panels[describe(one.winner, [*axes.conditions, "algo"])] = shares
        else:
            plot.note(f"The search for {one.winner.algo} has too few points, or another metric.")
    is_searched = bool(plot.sweep.searches)
    for group in () if is_searched else group_by(plot.sweep.settings, axes.conditions).values():
        if shares := anova.importance(group, axes):
            panels[describe(group[0], axes.conditions)] = shares
            continue
        # Algorithms with keys of their own form no grid together, but each may form one alone.
        for own in group_by(group, ["algo"]).values():
            if shares := anova.importance(own, axes):
                panels[describe(own[0], [*axes.conditions, "algo"])] = shares
    longest = min(max(map(len, panels.values()), default=0), MOST_BARS)
    lack = "importance needs a full grid in which every setting has a score"
    for panel, shares in plot.panels(panels, lack, aspect=0.3, lines=1.3 * longest):
        bars = _largest(shares)
        colors = ["#999999" if anova.NOISE in name else NEUTRAL for name in bars]
        drawn = panel.barh(range(len(bars)), list(bars.values()), height=0.65, color=colors)
        panel.bar_label(drawn, [f"{share:.1%}" for share in bars.values()], padding=3, size=8.5)
        names = (" × ".join(plot.axis_name(key, False) for key in one.split(" × ")) for one in bars)
        name_ticks(plot, panel.yaxis, list(names))
        plot.record(panel, "", source=list(bars), share=list(bars.values()))
        panel.set(
            ylim=(len(bars) - 0.5, -0.5),
            xlim=(0, (1 + 0.6 / plot.panel_width) * max(bars.values())),
        )
        panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    if is_searched:
        plot.note(
            "Estimated from the search's first round, which covers the ranges evenly: a cubic in"
        )
        plot.note("each parameter is fitted to the points' ranks.")
        return plot.finish("Parameter importance", "Share of the variance of the ranks")
    plot.note(f"Exact shares for the values tried, {sample_size(plot.sweep.settings)} a setting.")
    if any("×" in name for shares in panels.values() for name in shares):
        plot.note("× marks what two parameters do together beyond what each does alone.")
    return plot.finish("Parameter importance", "Share of the variance of single runs")


def _largest(shares: dict[str, float]) -> dict[str, float]:
    noise = next(name for name in shares if anova.NOISE in name)
    names = sorted(shares.keys() - {noise}, key=lambda name: (-shares[name], name))
    bars = {name: shares[name] for name in names}
    if len(names) >= MOST_BARS:
        bars = {name: shares[name] for name in names[: MOST_BARS - 2]}
        bars["all others"] = sum(shares[name] for name in names[MOST_BARS - 2 :])
    return {**bars, noise: shares[noise]}
