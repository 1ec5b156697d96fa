"""How much a score depends on one key."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from tdsweep.analysis.filters import check_keys
from tdsweep.analysis.labels import differing
from tdsweep.analysis.settings import group_by
from tdsweep.analysis.sweep import Sweep
from tdsweep.report.drawing.canvas import Target
from tdsweep.report.drawing.kinds import ExactFields, Keys, Spec, figure
from tdsweep.report.drawing.plot import Plot
from tdsweep.report.drawing.scores import against

OWN = "parameter"


class SensitivityFields(ExactFields):
    x: Keys


def _each_key(sweep: Sweep) -> list[Spec]:
    """`algo` comes last, because the other figures already show it by colour."""
    searched = {key for search in sweep.searches for key in search.slices}
    keys = [key for key in sweep.axes.parameters + sweep.axes.conditions if key not in searched]
    return [{"x": key} for key in sorted(keys, key=lambda key: key == "algo")]


@figure(SensitivityFields, 10, _each_key)
def sensitivity(sweep: Sweep, x: str | list[str], *, ax: Target = None, **options: Any) -> Figure:
    """The metric against `x`: the best over the other parameters, and the slice at the winner."""
    plot = Plot("sensitivity", sweep, ax, {"x": x, **options})
    if isinstance(x, list):
        plot.sweep = _on_one_axis(plot.sweep, x)
        return against(
            plot, OWN, "Sensitivity to each one's parameter", ", ".join(map(plot.axis_name, x))
        )
    return against(plot, x, f"Sensitivity to {plot.axis_name(x, False)}", plot.axis_name(x))


def _on_one_axis(sweep: Sweep, keys: Sequence[str]) -> Sweep:
    """Of these keys, the first that varies for an algorithm under a condition becomes `OWN`."""
    check_keys(keys, (setting.keys for setting in sweep.settings))
    settings = []
    for group in group_by(sweep.settings, ["algo", *sweep.axes.conditions]).values():
        for key in differing(group, keys)[:1]:
            for setting in group:
                others = {k: value for k, value in setting.keys.items() if k != key}
                settings.append(replace(setting, keys=others | {OWN: setting.keys[key]}))
    return replace(sweep, settings=settings)
