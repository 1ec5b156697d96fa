"""Each kind of figure as a function of a sweep. docs/figures.md lists the options.

All take `ax`, one axes for each panel, and return the figure. None changes global state.
"""

from tdsweep.report.figures.grids import maps
from tdsweep.report.figures.histograms import games
from tdsweep.report.figures.learning import curves
from tdsweep.report.figures.pairs import heatmap
from tdsweep.report.figures.response import blend, sensitivity
from tdsweep.report.figures.summaries import environments, importance

__all__ = [
    "blend",
    "curves",
    "environments",
    "games",
    "heatmap",
    "importance",
    "maps",
    "sensitivity",
]
