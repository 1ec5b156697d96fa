"""What a metric is, and what its formula is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

HIGHER, LOWER = 1, -1
BY_TASK = 0  # it grows with the episodes' length, and the task says whether that is good
OWN = "own_metrics"  # the saved array that describes a user's: name, direction and curve
DIRECTIONS = {"higher": HIGHER, "lower": LOWER}


class Scope(NamedTuple):
    """What a setting records, and so which metrics and curves it has."""

    has_episodes: bool
    from_start: bool  # its episodes begin where the task's do
    by_steps: bool  # of a task with episodes
    predicts: bool
    plays: bool
    has_optimum: bool
    start_value: bool
    start_action: bool
    plays_meanwhile: bool
    per_step: bool
    has_gaps: bool
    has_best_reward: bool
    can_be_solved: bool
    has_short_path: bool
    predicts_start: bool


class Runs(NamedTuple):
    """A batch of trained runs. Each array has the run as its first index."""

    scope: Scope
    budget: int
    tallies: dict[str, np.ndarray]  # the floats of engine/recorder.py and meters.py, by name
    totals: dict[str, np.ndarray]  # each curve's sum over the budget
    curves: dict[str, np.ndarray]  # [run, point]: each curve's mean within each of its points
    q: np.ndarray  # [run, state, action]
    games: Any  # the greedy games' `returns` [run, game] and the share `cut_off`
    start: Any  # [state]: the chance of starting there, on a known model

    def per_episode(self, curve: str, tally: str) -> np.ndarray:
        if self.scope.by_steps:
            return self.tallies[tally] / self.tallies["episodes"]
        return self.totals[curve] / self.budget


@dataclass(frozen=True)
class Metric:
    label: str
    better: int | None  # None if its author has not said
    formula: Callable[[Runs], np.ndarray] | None = None  # None if it is only found in old folders
    curve: str | None = None  # the curve that shows the same quantity over time
    needs: str = ""  # the field of `Scope` without which it is not worked out
    depends: tuple[str, ...] = ()  # keys that change what it measures, and so are conditions
    reached: str = ""  # the metric that says whether a run got there, or used up its budget
    judges_prediction: bool = False  # whose fixed policy makes returns say nothing


class CurveKind(NamedTuple):
    label: str
    needs: str = ""


METRICS: dict[str, Metric] = {}
CURVES = {
    "returns": CurveKind("Return per episode", "has_episodes"),
    "lengths": CurveKind("Steps per episode", "has_episodes"),
    "episodes_done": CurveKind("Episodes completed", "by_steps"),
    "start_actions": CurveKind("Share of episodes opening with the action", "start_action"),
    "start_values": CurveKind("Estimated value of the start", "start_value"),
    "rms_errors": CurveKind("RMS error of the values", "predicts"),
    "start_errors": CurveKind("Squared error of the start's value", "predicts_start"),
    "rewards": CurveKind("Reward per step", "per_step"),
    "regrets": CurveKind("Regret so far", "has_gaps"),
    "optimal_actions": CurveKind("Share of optimal actions", "has_gaps"),
    "greedy_returns": CurveKind("Return of the latest greedy games", "plays_meanwhile"),
}
HOW_TO_GET = {
    "from_start": "It needs episodes from the task's own start. Use mean_reward or greedy_return.",
    "has_gaps": "It needs control on a task whose exact values are known and finite.",
    "can_be_solved": "It needs episodes, on a task whose exact values are known.",
    "has_short_path": "It needs a deterministic task with a goal.",
    "predicts_start": "It needs prediction, with record.start_value=true.",
    "by_steps": "It needs a task with episodes, and a budget of steps=.",
    "predicts": "It scores prediction, such as algo=td0.",
    "plays": "It needs a task with episodes, and eval.episodes of 1 or more.",
    "has_optimum": "It needs a deterministic task.",
    "start_value": "Add record.start_value=true.",
    "start_action": "Add record.start_action=N, for action N.",
    "plays_meanwhile": "Add eval.every=N.",
}


# A sweep that is judged by a metric which needs one of these is given record.per_step.
PER_STEP = ("per_step", "has_gaps", "has_best_reward", "can_be_solved", "has_short_path")


def metric(label: str, better: int, **options: Any) -> Callable[[Callable], Callable]:
    """Make a function a metric of the same name. It gives a number for each run."""

    def register(formula: Callable[[Runs], np.ndarray]) -> Callable:
        METRICS[formula.__name__] = Metric(label, better, formula, **options)
        return formula

    return register


def split_metric(text: str) -> tuple[str, int | None]:
    """The name, and the direction that min: or max: gives it."""
    better = {"min:": LOWER, "max:": HIGHER}.get(text[:4])
    return text[4:] if better else text, better


def own_metrics(arrays: Mapping[str, np.ndarray]) -> dict[str, Metric]:
    rows = arrays[OWN].tolist() if OWN in arrays else []
    return {
        n: Metric(n, DIRECTIONS.get(better), curve=curve or None, judges_prediction=True)
        for n, better, curve in rows
    }


def within(scope: Scope, all_of_them: dict[str, Any]) -> tuple[str, ...]:
    """The names of the metrics, or of the curves, that a setting has."""
    there = {name: one for name, one in all_of_them.items() if getattr(one, "formula", True)}
    return tuple(name for name, one in there.items() if not one.needs or getattr(scope, one.needs))
