"""The class from which every algorithm inherits."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from tdsweep.agents.policies.policy import LOWEST, UNAVAILABLE, Policy, among_available
from tdsweep.agents.schedules.schedule import Moment, Schedule
from tdsweep.common.component import Component
from tdsweep.numerics.maths import StaticInt, U, handed, log, row
from tdsweep.numerics.streams import Stream

OF_THE_SETTING = ("alpha", "epsilon", "gamma")


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool  # nothing follows
    truncated: bool  # the episode was cut off, although more would have followed
    next_action: int  # 0 after termination


class Agent(Component):
    """An algorithm writes `learn` or, if it is a one-step rule, only `target`.

    An agent that reads the next action has it chosen before the update, and any other after it,
    unless `choose_first` says otherwise.
    """

    predict: bool = False  # estimate the state values of a given policy
    ignores: ClassVar[tuple[str, ...]] = ()  # of alpha, gamma, q_init and policy
    suggests: ClassVar[dict[str, Any]] = {}  # an alpha; a gamma for tasks that suggest 1
    highest_alpha = 1.0
    explores_starts = False  # if so, its episodes begin in any state
    _not_fields: ClassVar = (*Component._not_fields, *OF_THE_SETTING, "q", "states", "actions")

    if TYPE_CHECKING:  # it is told these
        max_steps: int
        gamma: float
        continuing: bool
        reward_range: tuple[float, float] | None
        target_policy: np.ndarray
        behavior_policy: np.ndarray

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.rng, self._seed = Stream(), U(0)  # the latter is for the global generators
        self.alpha = self.epsilon = 0.0  # of the present step, from their schedules
        self._progress = self._u = self._v = 0.0
        self._reads_policy, self._arrays, self._always = True, StaticInt(0), StaticInt(1)

    def join(
        self,
        available: np.ndarray,
        masked: bool,
        facts: dict[str, Any],
        gamma: float,
        q_init: float,
        epsilon: float,
        policy: Policy,
        alpha_schedule: Schedule,
    ) -> None:
        """Take on a task whose states have the actions `available` [state, action].

        If it is `masked`, more may turn out to be missing. Its other `facts` become attributes.
        """
        self.states, self.actions = len(available), StaticInt(available.shape[1])
        vars(self).update({k: v for k, v in facts.items() if not hasattr(self, k)}, gamma=gamma)
        self.alpha, self.epsilon = alpha_schedule.initial, epsilon
        self._masked = masked
        self.q = np.zeros(available.shape)  # which costs nothing until it is touched
        if q_init or self._masked:
            self.q = np.where(available, q_init, UNAVAILABLE)
        self._policy, self._alpha_schedule = policy, alpha_schedule
        self._averages = math.isnan(self.alpha)
        self._counts = alpha_schedule.reads("visits", "log_visits")
        self._visits = np.zeros((self.states + 1) * self.actions * self._counts)
        policy._actions = self.actions
        self.setup()
        if not isinstance(self.q, np.ndarray) or self.q.shape != available.shape:
            raise ValueError("self.q must stay an array [states, actions]. Give yours another name")
        self.q = np.asarray(self.q, float)

    def saved(self, values: dict[str, Any]) -> dict[str, Any]:
        unset = {"predict": False, "choose_first": None, "policy": "random"}
        return {name: value for name, value in values.items() if value != unset.get(name, ...)}

    def start(self) -> None:
        """Once a run, with `self.rng`."""

    def act(self, state: int) -> int:
        """By default, the setting's policy on `q`."""
        values = handed(row(self.q[state], self.actions), self._policy._arrays)
        return self._policy.choose(values, self._u, self._v)

    def learn(self, step: Step) -> None:
        s, a = step.state, step.action
        self.q[s, a] = self._updated(self.q[s, a], step, row(self.q[step.next_state], self.actions))

    def target(self, q_next: np.ndarray, pi_next: np.ndarray, a_next: int) -> float:
        """The next state's value, from its action values, the policy there and the next action."""
        raise NotImplementedError("an agent needs a method learn or target")

    def _updated(self, value: float, step: Step, values: np.ndarray) -> float:
        """Q(S, A) + α (R + γ target − Q(S, A))"""
        q_next = handed(values, self._arrays)
        pi_next = self.probabilities(values) if self._reads_policy else q_next
        future = 0.0 if step.terminated else self.target(q_next, pi_next, step.next_action)
        return value + self.alpha * self.error(step, future, value)

    def count_updates(self, steps: float) -> float:
        """How many updates it has made in so many steps, with those of planning."""
        return steps

    def error(self, step: Step, next_value: float, value: float) -> float:
        """The TD error δ = R + γ V′ − V, where nothing follows termination."""
        return step.reward + (0.0 if step.terminated else self.gamma * next_value) - value

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """The chance with which the policy picks each action, given a state's values."""
        q = row(values, self.actions)
        pi = row(self._policy.probabilities(handed(q, self._policy._arrays)), self.actions)
        return handed(among_available(pi, q) if self._masked else pi, self._arrays)

    def has(self, state: int, action: int) -> bool:
        return not self._masked or not self.q[state, action] < LOWEST

    def available(self, values: np.ndarray) -> np.ndarray:
        """Marks the actions that a state has, given its row of `q`."""
        return handed(row(values, self.actions), self._always) >= LOWEST

    def masked(self, values: np.ndarray, state: int) -> np.ndarray:
        """A row of another table, with the actions that the state lacks as they are in `q`."""
        own, q = row(values, self.actions), row(self.q[state], self.actions)
        return handed(np.where(q < LOWEST, q, own) if self._masked else own, self._arrays)

    def argmax(self, values: np.ndarray) -> int:
        """The index of the highest value, with ties broken at random."""
        return argmax(values, self.rng.random())

    def alpha_after(self, visits: float) -> float:
        """α for an estimate that keeps its own count of visits. Under alpha=null, 1 / visits."""
        visits = float(visits)
        if self._averages:
            return 1.0 / visits
        now = Moment(self._progress, visits, log(visits) if self._counts else 0.0)
        return self._alpha_schedule.value(now)

    def alpha_of(self, state: int, action: int) -> float:
        """α for another pair than the present one."""
        if self._counts:
            return self.alpha_after(max(self._visits[state * self.actions + action], 1.0))
        return self.alpha


def argmax(values: np.ndarray, fraction: float) -> int:
    """The index of the highest value. `fraction`, uniform in [0, 1), picks among ties."""
    top, ties = max(values), 0
    for value in values:
        ties += value == top
    wanted, seen, index = int(fraction * ties), 0, 0
    for k in range(len(values) - 1):
        seen += values[k] == top
        index += seen <= wanted
    return int(index)
