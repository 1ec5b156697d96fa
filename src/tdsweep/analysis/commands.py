"""Commands that can be pasted into a shell."""

import shlex
from collections.abc import Iterable, Mapping

from tdsweep.analysis.filters import listed
from tdsweep.analysis.labels import text
from tdsweep.analysis.settings import SavedSetting
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.keys import key_of
from tdsweep.metrics import METRICS

Changes = Mapping[str, str]
NONE: Changes = {}


def command(overrides: Iterable[str], changes: Changes = NONE) -> str:
    """`tdsweep` and the overrides. A changed key replaces its old value."""
    return shlex.join(["tdsweep", *changed(overrides, changes)])


def changed(overrides: Iterable[str], changes: Changes) -> list[str]:
    kept = [one for one in overrides if key_of(one) not in changes]
    return [*kept, *(f"{key}={value}" for key, value in changes.items())]


def joined(values: Iterable) -> str:
    return ",".join(dict.fromkeys(map(text, values)))


def typed(setting: SavedSetting, key: str) -> str:
    part = setting.parts[0]
    return part.typed(key) or text(part.config[key])


def rerun(setting: SavedSetting, changes: Changes = NONE) -> str:
    """The command that runs one setting alone, with all its seeds."""
    seeds = joined(part.config["seed"] for part in setting.parts)
    pooled = {"seed": seeds} if len(setting.parts) > 1 else {}
    return command(setting.parts[0].overrides, {**pooled, **changes})


def on_saved(name: str, sweep: Sweep, changes: Changes = NONE) -> str:
    """A command such as `report`, on the same folders, filters and metric."""
    paths = dict.fromkeys(path.as_posix() for path in sweep.sources.paths)
    return command([name, *paths, *filters(sweep)], {**_asked_metric(sweep), **changes})


def _asked_metric(sweep: Sweep) -> Changes:
    return {"metric": sweep.sources.metric} if sweep.sources.metric else {}


def own_metric(sweep: Sweep, setting: SavedSetting) -> Changes:
    if setting.metric not in METRICS or setting.better:  # it has more to it than its name
        return {"metric": sweep.plan.typed("metric") or setting.metric}
    return _asked_metric(sweep) if setting.metric == "mean_return" else {"metric": setting.metric}


def filters(sweep: Sweep) -> list[str]:
    return [f"{key}={joined(listed(values))}" for key, values in sweep.sources.where.items()]
