"""Greedy play on blends of two tables, which runner/blend.py scores."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from tdsweep.analysis import tables
from tdsweep.analysis.loading import arranged
from tdsweep.analysis.parts import Part
from tdsweep.analysis.settings import pool, signature
from tdsweep.analysis.sweep import Sweep
from tdsweep.metrics import METRICS
from tdsweep.report.drawing.canvas import NothingToDraw, Target
from tdsweep.report.drawing.kinds import ExactFields, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scores import against
from tdsweep.store.folder import BLENDS


@figure(ExactFields, 80, lambda sweep: [{}])
def blend(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """Greedy play on β Q(Q-learning) + (1 - β) Q(SARSA), against β."""
    blends = _as_sweep(sweep)
    if not blends.settings:
        raise NothingToDraw("There is no blend. Run algo=sarsa,qlearning with blend=[0,0.5,1].")
    lines = [key for key in blends.axes.tuned if key != "beta"]
    plot = Plot("blend", blends, ax, {"lines": lines, "xscale": "linear", **options})
    plot.note("β = 0 is SARSA's table and β = 1 is Q-learning's.")
    plot.fixed = re.sub(r"^algo=\S+ ", "", plot.fixed)
    drawn: Any = against(
        plot, "beta", "Blending the two trained tables", "Weight β of Q-learning's values"
    )
    drawn.data = _columns(plot.sweep)
    return drawn


def _columns(blends: Sweep) -> tables.Columns:
    keys = tables.key_columns(blends.settings, [*blends.axes.columns, "beta"])
    runs = [setting.runs for setting in blends.settings]
    return {**keys, "runs": runs, **tables.score_columns(blends.settings)}


def _as_sweep(sweep: Sweep) -> Sweep:
    """The blend scores of a sweep's settings as a sweep of their own, with the key `beta`."""
    apart, saved = (
        sweep.sources.apart,
        [part for part in sweep.sources.read(BLENDS) if "beta" in part.arrays],
    )
    owners = {signature(setting.parts[0], apart) for setting in sweep.settings if saved}
    parts = (one for part in saved if signature(part, apart) in owners for one in _by_beta(part))
    return Sweep(
        arranged(list(pool(parts, lambda part: "greedy_return", apart).values())), sweep.sources
    )


def _by_beta(part: Part) -> Iterator[Part]:
    for row, beta in enumerate(part.arrays["beta"].tolist()):
        arrays = {name: part.arrays[name][row] for name in METRICS if name in part.arrays}
        yield replace(part, config={**part.config, "beta": beta}, arrays=arrays)
