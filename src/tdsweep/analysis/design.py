"""What a sweep held fixed, and what it varied."""

import re
from collections.abc import Sequence
from typing import Any

from tdsweep.analysis.grids import is_on_grid
from tdsweep.analysis.labels import brief, differing, is_number, levels, order
from tdsweep.analysis.parts import NULL, Content, freeze
from tdsweep.analysis.settings import SavedSetting, group_by
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.keys import Kind, key_of, kind_of
from tdsweep.common.phrases import listing
from tdsweep.store.searches import SavedSearch, Span

_ALWAYS = ("algo", "env", "env.id", "episodes", "steps", "alpha", "epsilon", "gamma")
_USUAL = ("constant", "epsilon_greedy")
_DEFAULTS = r"q_init|policy|\w+_schedule"
MOST_VALUES = 8


def _searches(settings: Sequence[SavedSetting]) -> list[SavedSearch]:
    return [search for setting in settings if (search := setting.parts[0].search)]


def fixed(settings: Sequence[SavedSetting], complete: bool = False) -> dict[str, Any]:
    """The values on which all agree that have them: the basic ones, and those that were given."""
    examples = [own[0] for own in group_by(settings, ["algo", "env", "grid"]).values()]
    given = (key_of(word) for s in examples for word in s.parts[0].overrides)
    searches = _searches(settings)
    rest = (key for s in examples for key in s.keys if complete and re.match(_DEFAULTS, key))
    found, predicts = {}, all(s.keys.get("algo.predict") for s in examples)
    for key in dict.fromkeys([*_ALWAYS, *given, *rest]):
        is_idle = key.startswith("eval.") or (key == "epsilon" and predicts)
        if (
            kind_of(key) in (Kind.PARAMETER, Kind.CONDITION)
            and not is_idle
            and not any(one.varies(key) for one in searches)
        ):
            values = {setting.keys.get(key) for setting in settings} - {None}
            if len(values) == 1 and (value := values.pop()) not in (NULL, *_USUAL * (not complete)):
                found[key] = value
    return found


def own_values(settings: Sequence[SavedSetting], group: str) -> dict[str, Any]:
    """Of one algorithm or task: its values that are the same in all, and are not off."""
    searches = _searches(settings)
    keys = (key for key in settings[0].keys if key.startswith(f"{group}."))
    keys = (key for key in keys if not any(one.varies(key) for one in searches))
    same = {
        key: settings[0].parts[0].config.get(key) for key in keys if not differing(settings, [key])
    }
    if group == "env" and is_on_grid(settings[0]):
        rows = (env := settings[0].parts[0].entry.config()["env"])["map"]
        same["env.size"] = f"{len(rows)} × {len(rows[0])}"
        same["env.wind"] = " ".join(map(str, env["wind"]))
        same["env.cliff_reward"] = same.get("env.cliff_reward") if "C" in "".join(rows) else None
    told = {k: v for k, v in same.items() if v and v != NULL and not isinstance(v, Content)}
    return {k: v for k, v in told.items() if k.partition(".")[2] not in ("rule", "kind", "predict")}


def swept_keys(sweep: Sweep) -> set[str]:
    return {*sweep.axes.swept, *(key for search in sweep.searches for key in search.slices)}


def table_keys(sweep: Sweep) -> list[str]:
    """Those that were swept or searched, and any other in which rivals differ."""
    axes = sweep.axes
    rivals = group_by(sweep.settings, axes.conditions).values()
    own = {key for group in rivals for key in differing(group, axes.choices)}
    own |= swept_keys(sweep)
    return [key for key in axes.shown if key in own] or ["algo"]


def varied(sweep: Sweep, is_swept: bool = True) -> list[str]:
    """A phrase for each key that was swept or, if not, that follows the algorithm or the task."""
    names, phrases = sweep.names, []
    own_keys, swept = table_keys(sweep), swept_keys(sweep)
    for key in sweep.axes.shown:
        if key in ("algo", "env") or (key in swept) != is_swept:
            continue
        owners = "algo" if kind_of(key) is Kind.PARAMETER and key in own_keys else "env"
        tried: dict[str, list[str]] = {}
        for (owner,), own in group_by(sweep.settings, [owners]).items():
            if words := _tried(sweep, own, key):
                tried.setdefault(words, []).append(names.value(owners, owner))
        is_shared = [len(own) for own in tried.values()] == [len(levels(sweep.settings, owners))]
        each = (words + f" for {listing(own)}" * (not is_shared) for words, own in tried.items())
        phrases.append(f"{names.key(key)}: {'; '.join(each)}")
    return phrases


def _tried(sweep: Sweep, settings: Sequence[SavedSetting], key: str) -> str:
    searches = _searches(settings)
    spans: list[Span] = [one.spans[key] for one in searches if key in one.spans]
    values = levels(settings, key)
    if spans:
        low, high = min(span.low for span in spans), max(span.high for span in spans)
        beyond = [brief(value) for value in values if not low <= value <= high]
        words = f"searched from {brief(low)} to {brief(high)}" + " on a log scale" * spans[0].log
        return words + f", and tried at {', '.join(beyond)}" * bool(beyond)
    values = sorted(
        {*values, *(v for one in searches for v in map(freeze, one.choices(key)))}, key=order
    )
    if len(values) > MOST_VALUES and all(map(is_number, values)):
        return f"{len(values):,} values from {brief(values[0])} to {brief(values[-1])}"
    return ", ".join(sweep.names.value(key, value) for value in values)
