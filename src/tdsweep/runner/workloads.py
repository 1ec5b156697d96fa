"""A batch key, built: its task, and its agents."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdsweep.agents.agent import Agent
from tdsweep.agents.policies.policy import UNAVAILABLE
from tdsweep.common.errors import Unfit, UserError
from tdsweep.config.setting import Job, Setting
from tdsweep.engine.deep_copies import base_of, shared_bases
from tdsweep.metrics.metric import DIRECTIONS, HIGHER, LOWER, METRICS, split_metric
from tdsweep.numerics.maths import StaticInt
from tdsweep.runner.batch_keys import BatchKey, Mode, batch_key
from tdsweep.runner.building import built, task_cache
from tdsweep.runner.memory import memory_limit
from tdsweep.runner.scoring import Scoring
from tdsweep.tasks.task import MOST_ACTIONS


@dataclass(frozen=True, eq=False)
class Workload(Scoring):
    """It can be sent to another process."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.task.states, 1 if self.predicts and not self.policies else self.task.actions

    @property
    def runs_as_python(self) -> bool:
        return Mode.PYTHON in self.modes.values()

    @cached_property
    def modes(self) -> dict[str, int]:
        stepped = not (self.model or self.task.compiles)
        return dict(self.key.modes) | ({"env": Mode.PYTHON} if stepped else {})

    def __reduce__(self) -> tuple:
        """A user's task is built anew from its copy. Gymnasium's may not be registered there."""
        return (
            (_workload, (self.key,))
            if self.key.env.code
            else (
                Workload,
                (self.key, self.task, self.exact, self.model, self.scored, self.policies),
            )
        )

    def check(self, setting: Setting) -> None:
        """Raises `Unfit` if the pair makes no sense."""
        if (key := (setting.algo, setting.gamma == 1)) in self._fitting:
            return
        if self.task.continuing and setting.gamma == 1 and "gamma" not in setting.unused:
            raise _unfit(setting, "would add up rewards for ever at gamma=1. Use less")
        _ = self.probes
        if 8 * math.prod(self.shape) < memory_limit() // 8:  # more is refused later
            with suppress(MemoryError):
                self.agent(setting)
        self._fitting.add(key)

    @cached_property
    def _fitting(self) -> set[tuple]:
        return set()

    def agent(self, setting: Setting) -> Agent:
        alpha = math.nan if setting.alpha is None else setting.alpha
        components = setting.policy.built(), setting.alpha_schedule.built(alpha)
        facts = self.policies | {
            "max_steps": min(self.budget.max_steps, self.key.steps or self.budget.max_steps),
            "continuing": self.budget.continuing,
            "reward_range": getattr(
                self.task, "reward_range", self.exact and self.exact.reward_range
            ),
        }
        numbers, available = (setting.gamma, setting.q_init, setting.epsilon), self.available
        try:
            with setting.algo.running():
                agent = setting.algo.make()
                agent.join(available, self.is_masked, facts, *numbers, *components)
                _check_table(agent)
        except Unfit as reason:
            raise _unfit(setting, str(reason)) from None
        for component, group in ((agent, "algo"), (components[0], "policy")):
            component._arrays = StaticInt(self.modes.get(group, 0) > Mode.COMPILED)
        return agent

    def shown(self, q: np.ndarray) -> np.ndarray:
        """With −∞ for the actions that a state lacks."""
        return np.where(self.available & (q != UNAVAILABLE), q, -np.inf) if self.is_masked else q

    @cached_property
    def is_masked(self) -> bool:
        return self.task._reveals or not self.available.all()

    @cached_property
    def available(self) -> np.ndarray:
        with self.key.env.running():
            model = self.model or self.exact
            marks = model.available if model else self.task.availability()
        return np.broadcast_to(True, self.shape) if marks is None else marks


def _check_table(agent: Agent) -> None:
    """Each run's `q` lies in the batch's own array, so it can be no part of another."""
    q, arrays = agent.q, (one for one in vars(agent).values() if isinstance(one, np.ndarray))
    if not (q.flags.owndata and q.flags.c_contiguous) and id(base_of(q)) in shared_bases(arrays):
        raise ValueError("self.q must not be a view of another attribute. Make it apart")


def workload(job: Job) -> Workload:
    try:
        return _workload(batch_key(job))
    except Unfit as reason:
        raise (
            reason if str(reason).startswith("algo.") else _unfit(job.setting, str(reason))
        ) from None


def _unfit(setting: Setting, reason: str) -> Unfit:
    return Unfit(f"algo={setting.algo.name} cannot run on env={setting.env.name}: it {reason}.")


@task_cache()
def _workload(key: BatchKey) -> Workload:
    work, name = Workload(key, *built(key.env, key.question, key.explores_starts)), key.env.name
    if (actions := work.shape[1]) > MOST_ACTIONS:
        raise UserError(f"env={name} has {actions} actions. Use at most {MOST_ACTIONS}.")
    if key.start_action is not None and key.start_action >= actions:
        raise UserError(
            f"record.start_action={key.start_action}: use an action from 0 to {actions - 1}."
        )
    if key.eval.every and not work.games:
        raise UserError(f"eval.every={key.eval.every}: no greedy games are played. Set it to null.")
    if work.task.continuing and (key.start_value or key.start_action is not None):
        raise UserError(f"record.start_value, record.start_action: env={name} has no episodes.")
    if key.start_value and work.exact is None:
        raise UserError(f"record.start_value=true: env={name} has no known start. Set it to false.")
    return work


def examples(jobs: Sequence[Job]) -> list[Job]:
    """One job for each workload."""
    return list({batch_key(job): job for job in jobs}.values())


def forget_tasks() -> None:
    """A Gymnasium environment may have been registered anew."""
    for cache in (built, _workload, batch_key):
        cache.cache_clear()


def judge(job: Job) -> tuple[str, int]:
    """Its metric, and 1 if higher is better or else −1."""
    work = workload(job)
    name, better = split_metric(job.metric or work.suggested_metric)
    if name in METRICS:
        return name, better or METRICS[name].better or work.length_direction or LOWER
    return name, better or DIRECTIONS.get(work.log_metrics.get(name, [""])[0], HIGHER)
