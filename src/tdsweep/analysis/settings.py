"""Settings: the entries of one config, pooled so that no run counts twice."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from tdsweep.analysis.lengths import set_length_directions
from tdsweep.analysis.parts import PER_RUN, Part
from tdsweep.analysis.stats import MISSING, Estimate, mean_intervals
from tdsweep.common.keys import Kind, kind_of
from tdsweep.metrics.metric import BY_TASK, METRICS, Metric, split_metric
from tdsweep.store.entries import Arrays


@dataclass(eq=False, slots=True)
class SavedSetting:
    keys: dict[str, Any]  # the config that decides the runs, long values by their labels
    parts: list[Part]  # one for each `seed`
    values: Arrays  # [run], for each metric, `steps` and `diverged`
    metric: str  # which judges it
    length_direction: int = -1  # 1 if its task wants long episodes, −1 if short, 0 if neither
    better: int | None = None  # a direction that was given with the metric
    scores: dict[str, Estimate] = field(default_factory=dict)
    status: str = field(init=False)  # ok, diverged or failed
    _merit: float | None = field(init=False, default=None)  # kept once loading is over

    def __post_init__(self) -> None:
        failed = any(part.error is not None for part in self.parts)
        self.status = "failed" if failed else "diverged" if self.diverged else "ok"

    def __repr__(self) -> str:
        return f"<Setting {' '.join(self.parts[0].overrides)}: {self.runs} runs>"

    @property
    def algo(self) -> str:
        return self.keys["algo"]

    @property
    def is_searched(self) -> bool:
        return self.parts[0].search is not None

    @property
    def runs(self) -> int:
        return sum(part.runs for part in self.parts)

    @property
    def diverged(self) -> int:
        return int(np.count_nonzero(self.values.get("diverged", 0)))

    @property
    def steps_cut_off(self) -> float:
        """The share of all steps in cut-off episodes. Where lasting is the aim, none counts."""
        if self.length_direction > 0 or "truncated" not in self.values:
            return 0.0
        shares, steps = (
            self.values.get("truncated_steps", self.values["truncated"]),
            self.values["steps"],
        )
        return float(shares @ steps / steps.sum())

    def at(self, keys: Iterable[str]) -> tuple:
        return tuple(map(self.keys.get, keys))

    def score(self, metric: str | None = None) -> Estimate:
        return self.scores.get(metric or self.metric, MISSING)

    @property
    def direction(self) -> int:
        """1 if a higher score is better, −1 if a lower one is."""
        return self.direction_of(self.metric) or -1

    def direction_of(self, metric: str) -> int:
        better = (metric == self.metric and self.better) or self.definition(metric).better
        return self.length_direction if better == BY_TASK else better or 0

    def definition(self, metric: str | None = None) -> Metric:
        """Also of a user's own, which this setting may lack."""
        name = metric or self.metric
        return METRICS.get(name) or self.parts[0].metrics.get(name) or Metric(name, None)

    def judged_by(self, text: str) -> "SavedSetting":
        name, better = split_metric(text)
        return replace(self, metric=name, better=better)

    @property
    def merit(self) -> float:
        """The score with higher as better; minus infinity for a setting that cannot win."""
        if self._merit is None:
            mean = self.score().mean
            able = math.isfinite(mean) and self.status == "ok" and self.is_judged_by(self.metric)
            self._merit = self.direction * mean if able else -math.inf
        return self._merit

    @property
    def merits(self) -> np.ndarray:
        return self.direction * self.values[self.metric].astype(float)

    def is_judged_by(self, metric: str) -> bool:
        """Prediction follows a fixed policy, whose returns say nothing of the algorithm."""
        telling = self.definition(metric).judges_prediction or not self.keys.get("algo.predict")
        return metric in self.scores and telling and self.direction_of(metric) != 0

    @property
    def can_win(self) -> bool:
        return self.merit > -math.inf

    def exact(self, name: str) -> float | None:
        """A value that the sweep solved from the task's model."""
        value = self.parts[0].arrays.get(name)
        return float(value) if value is not None and np.isfinite(value) else None

    def by_seed(self) -> dict[int, np.ndarray]:
        metric = self.metric
        return {p.config["seed"]: p.arrays[metric] for p in self.parts if metric in p.arrays}

    def read(self, *names: str) -> list[Arrays]:
        """Large arrays from disk, for each part that has all of `names`."""
        found = (part.entry.arrays(names) for part in self.parts if part.error is None)
        return [arrays for arrays in found if len(arrays) == len(names)]

    def stack(self, name: str) -> np.ndarray | None:
        """An array [run, ...] of the runs that kept it."""
        arrays = [found[name] for found in self.read(name) if found[name].size]
        alike = [array for array in arrays if array.shape[1:] == arrays[0].shape[1:]]
        return np.concatenate(alike) if alike else None


def best(settings: Iterable[SavedSetting]) -> SavedSetting:
    return max(settings, key=lambda setting: setting.merit)


def group_by(
    settings: Iterable[SavedSetting], keys: Sequence[str]
) -> dict[tuple, list[SavedSetting]]:
    groups = defaultdict(list)
    for setting in settings:
        groups[setting.at(keys)].append(setting)
    return dict(groups)


@cache
def _deciding(keys: tuple[str, ...], apart: tuple[str, ...]) -> tuple[str, ...]:
    kinds = Kind.PARAMETER, Kind.CONDITION
    return tuple(sorted(k for k in keys if k in apart or (k != "fresh" and kind_of(k) in kinds)))


def signature(part: Part, apart: tuple[str, ...] = ()) -> tuple:
    """Equal for entries whose runs are draws from one distribution, and that agree in `apart`."""
    keys = _deciding(tuple(part.config), apart)
    return keys, tuple(map(part.config.get, keys))


def pool(
    parts: Iterable[Part], metric_of: Callable[[Part], str], apart: tuple[str, ...] = ()
) -> dict[tuple, SavedSetting]:
    """Settings by signature. Run i depends on (`seed`, i) alone, so of the entries with one
    `seed` the longest contains the others."""
    groups: dict[tuple, dict[int, Part]] = defaultdict(dict)
    for part in parts:
        seeds, seed = groups[signature(part, apart)], part.config["seed"]
        if seed in seeds:
            part = max(seeds[seed], part, key=lambda one: _fullness(one, metric_of(one)))
        seeds[seed] = part
    settings = {
        key: _join(dict(zip(*key, strict=True)), [seeds[seed] for seed in sorted(seeds)], metric_of)
        for key, seeds in groups.items()
    }
    _score(settings.values())
    set_length_directions(settings.values())
    return settings


def _fullness(part: Part, metric: str) -> tuple:
    """Larger for an entry that has the metric, then more runs, then more of them recorded."""
    amounts = (
        part.config.get(f"record.{key}") for key in ("tables", "runs", "points", "fine_points")
    )
    recorded = [{"all": math.inf, "auto": 5}.get(str(amount), amount) or 0 for amount in amounts]
    return (
        split_metric(metric)[0] in part.arrays,
        part.runs,
        not part.entry.is_format_1,
        len(part.arrays),
        recorded,
    )


def _join(
    keys: dict[str, Any], parts: list[Part], metric_of: Callable[[Part], str]
) -> SavedSetting:
    metric, better = split_metric(metric_of(parts[0]))
    done = [part.arrays for part in parts if part.runs]
    per_run = dict.fromkeys((*parts[0].metrics, *PER_RUN))
    names = [name for name in per_run if done and all(name in arrays for arrays in done)]
    values = {
        n: done[0][n] if len(done) == 1 else np.concatenate([a[n] for a in done]) for n in names
    }
    return SavedSetting(keys, parts, values, metric, better=better)


def _score(settings: Iterable[SavedSetting]) -> None:
    # Settings of one size are scored together: one at a time takes longer than reading them.
    batches = defaultdict(list)
    for setting in settings:
        for metric in setting.values.keys() - {"steps", "diverged"}:
            batches[metric, len(setting.values[metric])].append(setting)
    for (metric, _), batch in batches.items():
        values = np.array([setting.values[metric] for setting in batch], dtype=float)
        for setting, estimate in zip(batch, mean_intervals(values), strict=True):
            setting.scores[metric] = estimate
