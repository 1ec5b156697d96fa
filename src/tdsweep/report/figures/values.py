"""What each winner has learnt, beside the exact answer."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tdsweep.analysis.labels import describe, order, rival_names
from tdsweep.analysis.states import StateLayout, Table, learnt
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.winners import Contest
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import Fields, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.states import Scene, draw_states


def _if_laid_out(sweep: Sweep) -> list[Spec]:
    """Grids have `maps`."""
    examples = {s.keys["env"]: s for s in sweep.settings if "env.wind" not in s.keys}
    return [{}] * any(setting.read("layout") for setting in examples.values())


@figure(Fields, 62, _if_laid_out)
def values(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """Each state's highest value."""
    return _draw(Plot("values", sweep, ax, options), policy=False)


@figure(Fields, 64, _if_laid_out)
def policy(sweep: Sweep, *, ax: Target = None, **options: Any) -> Figure:
    """Each state's greedy actions."""
    return _draw(Plot("policy", sweep, ax, options), policy=True)


def _draw(plot: Plot, policy: bool) -> Figure:
    contests = plot.sweep.contests()[: plot.room + 1]
    scenes = [scene for contest in contests if (scene := _scene(plot, contest, policy)).tables]
    return draw_states(plot, scenes, policy, "no winner kept a table that can be laid out")


def _scene(plot: Plot, contest: Contest, policy: bool) -> Scene:
    axes, pens = plot.sweep.axes, plot.pens
    winners = sorted((w.setting for w in contest.winners), key=lambda s: order(s.algo))
    winners = [s for s in winners if not (policy and s.keys.get("algo.predict"))]
    layouts, tables, exacts, colors = [], [], {}, {}
    for setting, name in zip(winners, rival_names(winners, axes.choices), strict=True):
        if (q := setting.stack("q")) is None:
            continue
        entry = setting.parts[0].entry
        arrays = entry.arrays(("layout", "exact_q", "paths"))
        layouts.append(StateLayout.of(arrays, entry.config()["env"], q.shape[1]))
        if layouts[-1] != layouts[0]:  # as under other bins
            continue
        q = learnt(q, exact := arrays.get("exact_q"), setting.keys.get("q_init"))
        if exact is not None:
            gamma = setting.keys.get("gamma")
            exacts[gamma] = exact
            if not policy and gamma is None and "mean_return" not in setting.scores:
                q -= np.nanmean(q.max(axis=2) - exact.max(axis=1), axis=1)[:, None, None]
                plot.note(
                    "Differential values count only up to a constant, so their means are aligned."
                )
        paths = [path[path >= 0] for path in arrays.get("paths", ())]
        tables.append(Table(name, q, paths=paths if layouts[0].is_folded else ()))
        colors[name] = pens[setting.algo].color
    for gamma, exact in exacts.items():
        name = "exact" + f" (gamma={gamma})" * (len(exacts) > 1 and gamma is not None)
        tables.append(Table(name, exact[None], True))
    layout = layouts[0] if layouts else StateLayout({})
    return Scene(describe(contest.settings[0], axes.conditions), layout, tables, colors)
