"""Open saved folders as one sweep, and give each setting its metric."""

import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path

from tdsweep.analysis.axes import find_axes
from tdsweep.analysis.filters import Where
from tdsweep.analysis.labels import levels, order, shorten_contents
from tdsweep.analysis.parts import Known
from tdsweep.analysis.settings import SavedSetting, pool
from tdsweep.analysis.sources import Sources
from tdsweep.analysis.sweep import Sweep, checked_metric, judging
from tdsweep.common.errors import UserError
from tdsweep.common.garbage import collecting_seldom
from tdsweep.store.plans import SavedPlan
from tdsweep.store.upgrades import STEP_WEIGHTED


@collecting_seldom()
def load(
    *paths: str | Path,
    metric: str | None = None,
    where: Where | None = None,
    known: Known | None = None,
    metrics: Mapping[str, str] = {},
) -> Sweep:
    """Open saved sweeps as one, keeping the settings that match `where`.

    `known` has the entries that need no reading, and is given those that are read.
    `metrics` replaces the saved metrics of some questions.
    """
    if not all(isinstance(path, str | Path) for path in paths):
        raise UserError(
            'Give each folder as an argument of its own: load("a", "b"), or load(*paths).'
        )
    if not paths:
        raise UserError("No folder was given. Name a sweep, such as outputs/latest.")
    sources = Sources.of(paths, where or {})
    parts, metric = sources.settings(where or {}, known), metric or sources.metric
    metric = metric and re.sub(r"(?<![^:])[^:]*\.py:", "", metric)  # a function goes by its name
    latest = {s.folder.path: s.plans[-1] for s in sources.each if s.plans}
    saved = ChainMap(*(plan.metrics for plan in latest.values()))
    chosen: dict[str, str] = {}
    for part in parts:
        default = saved.get(part.question) or latest.get(part.home, SavedPlan()).metric
        chosen.setdefault(part.question, metrics.get(part.question, default))
    sources.metric = metric or next((m for q, m in metrics.items() if m != saved.get(q)), None)
    settings = list(pool(parts, lambda p: metric or chosen[p.question], sources.apart).values())
    if metric:
        checked_metric(metric, settings)
    else:
        _replace_unfit_metrics(settings)
    sources.algorithms = levels(settings, "algo")
    sweep = Sweep(arranged(settings), sources)
    sweep.read_extras()
    return sweep


def _replace_unfit_metrics(settings: list[SavedSetting]) -> None:
    """A saved metric may now have another name, or a filter may have left it nothing to judge."""
    renamed = {
        s.parts[0].question
        for s in settings
        if s.metric not in s.scores and STEP_WEIGHTED.get(s.metric) in s.scores
    }
    for setting in settings:
        if setting.parts[0].question in renamed:
            setting.metric = STEP_WEIGHTED[setting.metric]
    if not any(s.is_judged_by(s.metric) for s in settings) and (there := judging(settings)):
        for setting in settings:
            setting.metric = there[0]


def arranged(settings: list[SavedSetting]) -> list[SavedSetting]:
    shorten_contents(settings)
    keys = find_axes(settings).swept
    return sorted(settings, key=lambda setting: [order(value) for value in setting.at(keys)])
