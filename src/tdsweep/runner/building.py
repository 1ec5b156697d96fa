"""A task, built; and the model that is stepped in its place, as an agent needs it."""

import inspect
import math
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from tdsweep.common.errors import Unfit
from tdsweep.common.fields import fields_of
from tdsweep.config.setting import Option
from tdsweep.numerics.reach import is_users
from tdsweep.tasks.given_policies import given_policy
from tdsweep.tasks.model import Model
from tdsweep.tasks.task import Task
from tdsweep.tasks.varying import Varying, varies

_KEPT_BYTES, _FEWEST_KEPT = 2**28, 32


class Question(NamedTuple):
    """What a prediction is about."""

    gamma: float
    policy: str
    behavior: str | None  # the policy that acts, if the agent learns off policy


class Built(NamedTuple):
    task: Task
    exact: Model | None  # the task's own
    model: Model | None  # which is stepped, if the task is not
    scored: Model | None = None  # in prediction, the task under the policy
    policies: dict[str, np.ndarray] = {}  # for an agent that learns off policy


def build_task(env: Option) -> Built:
    with env.running():
        task = env.built()
        is_own, usual = is_users(env.cls), fields_of(env.cls)["max_steps"].default
        if is_own:
            _check(task, env.values.get("max_steps"), usual)
        if varies(task):
            task = Varying(task)
        if model := type(task).model(task):
            task.states, task.actions = model.chance.shape[:2]
            if task.continuing and (model.terminal * model.chance)[model.reachable].any():
                raise ValueError("outcomes ends an episode, and a continuing task has none")
        elif is_own and task.max_steps == usual == Task.max_steps:  # a greedy policy may loop
            task.greedy_steps = task.greedy_steps or min(max(4 * task.states, 1000), task.max_steps)
        if gives_gaps(task) and not hasattr(task, "best_reward"):
            task.best_reward = math.nan
        task.saved_arrays()
        return Built(task, model, model if task.is_sampled() else None)


def gives_gaps(task: Task) -> bool:
    return inspect.isfunction(getattr(type(task), "gap", None)) and getattr(task, "has_gaps", True)


def _check(task: Task, max_steps: int | None, usual: int | None) -> None:
    if max_steps is not None and max_steps != usual:
        task.max_steps = max_steps  # although `setup` may have set its own
    for name in ("states", "actions") if type(task).model is Task.model else ():
        if not isinstance(count := getattr(task, name), int | np.integer) or count < 1:
            raise ValueError(f"setup must set self.{name} to how many there are, not {count!r}")
        setattr(task, name, int(count))


def task_cache() -> Any:
    """Keeps many small models, or a few tasks that may be large."""

    def size(one: Any) -> int:
        most = _KEPT_BYTES // _FEWEST_KEPT
        return min(100_000 + 150 * one.model.chance.size, most) if one.model else most

    return cached(LRUCache(_KEPT_BYTES, size), lock=Lock())


@task_cache()
def built(env: Option, question: Question | None = None, explores_starts: bool = False) -> Built:
    if not (question or explores_starts):
        return build_task(env)
    task, exact, model, *_ = built(env)
    if model is None or task.continuing:
        doing = "predicts, and is scored by exact values" if question else "begins in any state"
        raise Unfit(f"{doing}, which takes episodes and a task that is given by its outcomes alone")
    if not question:
        return Built(task, exact, model.starting_anywhere())
    with env.running():
        pi = given_policy("algo.policy", question.policy, task, model, question.gamma)
        b = given_policy(
            "algo.behavior", question.behavior or "random", task, model, question.gamma
        )
    scored = model.under(None if question.policy == "random" else pi)
    if not question.behavior:
        return Built(task, exact, scored, scored)
    if ((pi > 0) & (b == 0))[scored.reachable].any():
        raise Unfit(f"needs algo.behavior={question.behavior} to try all that algo.policy does")
    pi.flags.writeable = b.flags.writeable = False
    return Built(task, exact, model, scored, {"target_policy": pi, "behavior_policy": b})
