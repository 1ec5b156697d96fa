"""How the greedy games turned out."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tdsweep.analysis.sweep import Sweep
from tdsweep.common.phrases import count
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import ChartFields, figure
from tdsweep.report.drawing.marks import draw_published
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scales import fit_y, number_ticks
from tdsweep.report.drawing.series import champions

BINS = 40


def _plays_several_games(sweep: Sweep) -> bool:
    """With few games a run, or all alike as on deterministic tasks, the table tells all."""
    examples = {setting.at(["env", "grid", "eval.episodes"]): setting for setting in sweep.settings}
    played = (setting.stack("games") for setting in itertools.islice(examples.values(), 20))
    many = (games for games in played if games is not None and games.shape[1] >= 10)
    return any((games != games[:, :1]).any() for games in many)


@figure(ChartFields, 70, lambda sweep: [{}] * _plays_several_games(sweep))
def games(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """A histogram of the returns of the greedy games of each line's best setting."""
    plot = Plot("games", sweep, ax, options)
    panels = champions(plot, lambda setting: setting.stack("games"))
    for axes, found in plot.panels(panels, "no setting played greedy games"):
        edges = _edges(np.concatenate([played.ravel() for *_, played in found]))
        heights = []
        for pen, setting, played in found:
            shares = np.histogram(played, edges)[0] / played.size
            axes.stairs(shares, edges, fill=True, color=pen.color, alpha=0.2, linewidth=0)
            plot.legend.setdefault(pen.label, axes.stairs(shares, edges, **pen.line))
            draw_published(plot, axes, pen, [setting], upright=True)
            plot.record(axes, pen.label, low=edges[:-1], high=edges[1:], share=shares)
            heights += list(shares)
            plot.note(f"{count(played.shape[1], 'game')} from each of {count(len(played), 'run')}.")
        bottom, top = fit_y(plot, axes, heights)
        axes.set_ylim(max(bottom, 0), top)
        axes.set_xscale(options.get("xscale", "linear"))
        number_ticks(axes.xaxis, edges[0], edges[-1])
    return plot.finish("Greedy games after training", "Return of a game", "Share of games")


def _edges(returns: np.ndarray) -> np.ndarray:
    """Whole returns get bins of whole width, or the bars would alternate in height."""
    returns = returns[np.isfinite(returns)]
    if not returns.size or (returns % 1).any():
        return np.histogram_bin_edges(returns, BINS)
    width = np.ceil((np.ptp(returns) + 1) / BINS)
    return np.arange(returns.max() + 0.5, returns.min() - width, -width)[::-1]
