"""What is measured of the runs of a batch, and against which exact values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsweep.common.errors import UserError
from tdsweep.engine.meters import AskingMeter, Meter, PathMeter, TableMeter
from tdsweep.engine.recorder import (
    PROBE,
    ContinuingRecorder,
    FullRecorder,
    Optimum,
    Recorder,
    point_edges,
)
from tdsweep.engine.run import Budget
from tdsweep.metrics.metric import BY_TASK, CURVES, DIRECTIONS, METRICS, Scope, within
from tdsweep.runner import references
from tdsweep.runner.batch_keys import BatchKey, logs_of
from tdsweep.runner.building import gives_gaps
from tdsweep.tasks.model import Model
from tdsweep.tasks.solvers import Solution
from tdsweep.tasks.task import Task

RESERVED = (
    *("steps", "diverged", "q", "games", "paths", "moves", "moments", "edges", "optimum"),
    *("beta", "layout", "exact_q"),
)
EPISODES_PER_GAME, STEPS_PER_GAME, MOST_AUTO_GAMES = 100, 10_000, 100


@dataclass(frozen=True, eq=False)
class Scoring:
    """A `BatchKey` with the fields of `Built`."""

    key: BatchKey
    task: Task
    exact: Model | None
    model: Model | None
    scored: Model | None
    policies: dict[str, np.ndarray]

    @property
    def predicts(self) -> bool:
        return self.key.question is not None

    @cached_property
    def logs(self) -> dict[str, str]:
        """By the name of its curve, the direction that is better. Gymnasium's may be renamed."""
        taken = {*CURVES, *METRICS, *RESERVED}
        found: dict[str, str] = {}
        own = () if self.model else logs_of(self.task)
        for at, (name, better) in enumerate((*self.key.logs, *own)):
            if (
                name in found
                or {name, f"mean_{name}", f"final_{name}"} & taken
                or name.endswith(("_mean", "_std"))
            ):
                if at < len(self.key.logs) or self.task.compiles:
                    raise UserError(f"logs has {name}, which is the name of a result. Use another.")
                name = f"info_{name}" + "_" * name.endswith(("_mean", "_std"))
            if better not in ("", *DIRECTIONS):
                raise UserError(f'logs says that "{better}" is better. Write "higher" or "lower".')
            found[name] = better
        return found

    @cached_property
    def log_metrics(self) -> dict[str, tuple[str, str]]:
        """By name, the direction that is better and the curve."""
        logs = self.logs.items()
        return {f"{span}_{n}": (better, n) for span in ("mean", "final") for n, better in logs}

    @cached_property
    def budget(self) -> Budget:
        amount, endless = self.key.steps or self.key.episodes or 0, bool(self.task.continuing)
        longest = amount if endless else self.task.max_steps
        return Budget(amount, bool(self.key.steps), longest, endless)

    @cached_property
    def edges(self) -> np.ndarray:
        return point_edges(self.budget.amount, self.key.points)

    @cached_property
    def optimum(self) -> Optimum:
        is_plain = not (self.predicts or self.key.explores_starts or self.task.continuing)
        if self.model and self.model.is_deterministic and is_plain:
            return references.optimum(self.model, self.task.max_steps)
        return Optimum()

    @cached_property
    def probes(self) -> np.ndarray:
        if self.scored and self.key.question:
            return references.error_probes(self.scored, self.key.question.gamma)
        if self.exact and self.key.start_value:
            return references.start_probes(self.exact)
        return np.zeros(0, PROBE)

    @cached_property
    def is_metered(self) -> bool:
        """Unasked where there are no episodes, or the task gives gaps for the purpose."""
        is_wanted = self.key.per_step or self.task.continuing or gives_gaps(self.task)
        return bool(is_wanted) and not self.predicts

    @cached_property
    def best(self) -> Solution | None:
        """The yardstick of regret: under the task's own γ, or its average reward."""
        if not (self.exact and self.is_metered) or gives_gaps(self.task):
            return None
        best = references.best_values(self.exact, None if self.task.continuing else self.task.gamma)
        return best if best and np.isfinite(best.gaps()[self.exact.reachable]).all() else None

    @cached_property
    def short_path(self) -> int:
        """The most steps that a path may have to be called short; 0 where that means nothing."""
        is_maze = self.best and self.optimum != Optimum() and self.length_direction == -1
        return references.short_path(self.model, self.task.max_steps) if is_maze else 0

    def meter(self) -> Meter | None:
        basics = self.budget, self.key.points
        if self.best and self.model and self.short_path:
            return PathMeter(*basics, self.best.gaps(), self.model, self.short_path)
        if self.best:
            return TableMeter(*basics, self.best.gaps(), self.best.start)
        if not self.is_metered:
            return None
        return AskingMeter(*basics) if gives_gaps(self.task) else Meter(*basics)

    @cached_property
    def games(self) -> int:
        """How many greedy games a run plays. The default keeps them cheap beside training."""
        if self.predicts or self.task.continuing:
            return 0
        if self.key.eval.episodes is not None:
            return self.key.eval.episodes
        affordable = self.budget.amount // (STEPS_PER_GAME if self.key.steps else EPISODES_PER_GAME)
        return min(max(affordable, 1), MOST_AUTO_GAMES)

    @cached_property
    def draws_paths(self) -> bool:
        axes = list(self.task.state_axes() or ())
        return "moves" in self.task.saved_arrays() or axes[-2:] == ["row", "column"]

    @property
    def game_steps(self) -> int:
        return self.key.eval.max_steps or self.task.greedy_steps or self.task.max_steps

    @cached_property
    def scope(self) -> Scope:
        has_episodes = not self.task.continuing
        from_start = has_episodes and not self.key.explores_starts
        asks = self.is_metered and gives_gaps(self.task)
        has_gaps, knows_best = (
            bool(self.best) or asks,
            asks and not np.isnan(vars(self.task).get("best_reward", 0)),
        )
        return Scope(
            has_episodes=has_episodes,
            from_start=from_start,
            per_step=self.is_metered,
            has_gaps=has_gaps,
            has_best_reward=not has_episodes and (bool(self.best) or knows_best),
            can_be_solved=has_gaps and from_start,
            has_short_path=bool(self.short_path),
            predicts_start=self.predicts and self.key.start_value,
            by_steps=self.budget.by_steps and from_start,
            predicts=self.predicts,
            plays=bool(self.games),
            has_optimum=self.optimum != Optimum(),
            start_value=self.key.start_value,
            start_action=self.key.start_action is not None,
            plays_meanwhile=bool(self.key.eval.every and self.games),
        )

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        return within(self.scope, METRICS)

    @cached_property
    def curves(self) -> tuple[str, ...]:
        return (*within(self.scope, CURVES), *self.logs)

    @cached_property
    def recorded_curves(self) -> tuple[str, ...]:
        """All that the loop fills, of which `curves` are kept."""
        metered = Meter.curve_names if self.is_metered else ()
        games = ("greedy_returns",) if self.scope.plays_meanwhile else ()
        return *self.recorder().curve_names, *metered, *self.logs, *games

    @cached_property
    def length_direction(self) -> int | None:
        return None if self.task.continuing else self.task.length_direction(self.model)

    @property
    def suggested_metric(self) -> str:
        if self.predicts:
            return "rms_error"
        if not self.scope.from_start:
            return "greedy_return" if self.games else "mean_reward"
        alike = self.model and self.model.pays_all_alike and self.length_direction
        return "mean_length" if alike else "mean_return"

    def is_judged_by(self, name: str, better: int | None = None) -> bool:
        has_direction = (
            bool(better) or METRICS[name].better != BY_TASK or self.length_direction != 0
        )
        telling = METRICS[name].judges_prediction or not self.predicts
        return name in self.metrics and has_direction and telling

    def recorder(self) -> Recorder:
        basics = self.budget, self.key.points, self.optimum
        if self.task.continuing:
            return ContinuingRecorder(*basics)
        if {*self.curves} & {*FullRecorder.curve_names} == {*Recorder.curve_names}:
            return Recorder(*basics)
        return FullRecorder(*basics, self.key.start_action or 0, self.probes)
