"""What jobs have in common when their runs can share a batch: code, task and budget."""

from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from tdsweep.config.setting import Eval, Job, Option
from tdsweep.runner.building import Question


class BatchKey(NamedTuple):
    env: Option
    code: tuple  # the classes, and the values that are compiled in
    question: Question | None
    explores_starts: bool
    episodes: int | None
    steps: int | None
    points: int  # of the curves
    start_value: bool
    start_action: int | None
    per_step: bool
    eval: Eval
    logs: tuple[tuple[str, str], ...]  # the agent's, each with the direction that is better
    modes: tuple[tuple[str, int], ...]


class Mode(IntEnum):
    """How a component runs. Each is slower than the one before, and can run more."""

    COMPILED = 0
    WITH_ARRAYS = 1  # in place of rows
    PYTHON = 2


def logs_of(component: Any) -> tuple[tuple[str, str], ...]:
    return tuple(
        component.logs.items()
        if isinstance(component.logs, dict)
        else ((n, "") for n in component.logs)
    )


@lru_cache(maxsize=2**18)
def batch_key(job: Job) -> BatchKey:
    setting, record = job.setting, job.record
    budget = setting.steps or setting.episodes or 0
    points = max(budget if n == "all" else n for n in (record.points, record.fine_points))
    options = setting.algo, setting.policy, setting.alpha_schedule, setting.epsilon_schedule
    own, question = setting.algo.values, None
    if own.get("predict"):
        question = Question(setting.gamma, own.get("policy", "random"), own.get("behavior"))
    return BatchKey(
        setting.env,
        tuple(
            (one.kind, one.code, *(v for v in one.values.values() if isinstance(v, bool | str)))
            for one in options
        ),
        question,
        setting.algo.cls.explores_starts,
        *(setting.episodes, setting.steps, min(points, budget)),
        start_value=record.start_value,
        start_action=record.start_action,
        per_step=record.per_step,
        eval=job.eval,
        logs=logs_of(setting.algo.cls),
        modes=job.modes,
    )
