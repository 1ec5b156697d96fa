"""A task whose `outcomes` differ from run to run, or change during one. It runs as Python."""

from collections.abc import Iterable
from typing import Any

from tdsweep.numerics import reach
from tdsweep.tasks.average_reward import best_average
from tdsweep.tasks.solvers import Solution, value_iteration
from tdsweep.tasks.task import Task


def _changes(cls: Any) -> bool:
    """Whether `outcomes` reads what moves during a run."""
    methods = reach.own_methods(cls)

    def reached(*names: str) -> set[Any]:
        found = {methods[name] for name in names if name in methods}
        more = {name for f in found for name in reach.names_in(f)} & methods.keys() - {*names}
        return reached(*names, *more) if more else found

    moving = {name for f in reached("step", "reset") for name in reach.assigned_by(f)}
    read = {name for f in reached("outcomes") for name in reach.names_in(f)}
    return hasattr(cls, "model_version") or bool(read & {"training_steps", *moving})


def varies(task: Task) -> bool:
    cls = type(task)
    return cls.outcomes is not Task.outcomes and (cls.start is not Task.start or _changes(cls))


class Varying(Task):
    compiles = False

    def __init__(self, inner: Task) -> None:
        super().__init__()
        shared = "states actions max_steps greedy_steps continuing notes logs rng"
        vars(self).update({name: getattr(inner, name) for name in shared.split()})
        self.inner, self.state, self.best_reward = inner, 0, 0.0
        self.solved: dict[Any, tuple[Solution, Any]] = {}  # by version, with the gaps
        self.reward_range = getattr(inner, "reward_range", None)
        self.has_gaps = hasattr(inner, "model_version") or not _changes(type(inner))

    def start(self) -> None:
        self.inner.start()

    def reset(self) -> int:
        inner = self.inner
        inner.training_steps, inner.truncated = self.training_steps, False
        by_reset = type(inner).starts is Task.starts or not inner.is_sampled()
        self.state = inner.reset() if by_reset else self.one_of(inner.starts())[1]
        return self.state

    def step(self, action: int) -> tuple[int, float, bool]:
        inner = self.inner
        inner.training_steps = self.training_steps
        if inner.is_sampled():
            _, self.state, reward, terminated, *noise = self.one_of(
                inner.outcomes(self.state, action)
            )
            return self.state, self.rng.normal(reward, *noise) if noise else reward, terminated
        self.state, reward, terminated = inner.step(action)
        self.truncated = inner.truncated
        return self.state, reward, terminated

    def one_of(self, outcomes: Iterable[tuple]) -> tuple:
        outcomes = list(outcomes)
        if abs(sum(one[0] for one in outcomes) - 1) > 1e-6:
            raise ValueError(
                "outcomes and starts must yield chances that sum to 1. Where they differ between"
                " runs, available() says which actions a state lacks"
            )
        return self.rng.choice(outcomes, [one[0] for one in outcomes])

    def gap(self, state: int, action: int) -> float:
        inner = self.inner
        inner.training_steps = self.training_steps
        version = inner.model_version() if hasattr(inner, "model_version") else 0
        if version not in self.solved:
            model = inner.model_of_outcomes([(1.0, state)])
            best = best_average(model) if inner.continuing else value_iteration(model, inner.gamma)
            self.solved = {version: (best, best.gaps())}
        best, gaps = self.solved[version]
        self.best_reward = best.start
        return gaps[state, action]

    def availability(self) -> Any:
        return self.inner.availability()

    def length_direction(self, model: Any) -> int | None:
        return self.inner.length_direction(None)

    def saved_arrays(self) -> Any:
        return self.inner.saved_arrays()

    def logged(self) -> Any:
        return self.inner.logged()

    def close(self) -> None:
        self.inner.close()
