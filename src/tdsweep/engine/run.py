"""One run's agent, task, schedules and streams, and what both loops do with them."""

from typing import Any, NamedTuple

import numpy as np

from tdsweep.agents.agent import Agent, Step
from tdsweep.agents.policies.policy import UNAVAILABLE
from tdsweep.agents.schedules.schedule import Moment, Schedule
from tdsweep.common.fields import per_class
from tdsweep.engine.layout import methods_of
from tdsweep.numerics import reach
from tdsweep.numerics.maths import U, foreseen, likely, log, row
from tdsweep.numerics.streams import Purpose, Stream
from tdsweep.tasks.task import Task

CHOOSING, TASK, LEARNING = map(int, (Purpose.CHOOSING, Purpose.TASK, Purpose.LEARNING))
STATE = "gave a state that is no whole number from 0 to states − 1"
ACTION = "gave an action that is no whole number from 0 to actions − 1"
BAD_START, BAD_STEP, BAD_ACTION = f"reset {STATE}", f"step {STATE}", f"act {ACTION}"
LACKING_ACTION = "act gave an action that the state lacks. Keep to self.available(self.q[state])"


class Budget(NamedTuple):
    amount: int
    by_steps: bool  # or by episodes
    max_steps: int  # of one episode
    continuing: bool = False  # if so, a run is one episode


class Clock:
    """Counts the episodes that are over or, under a step budget, their steps."""

    def __init__(self, budget: Budget) -> None:
        self.now, self.end, self.per_budget = 0.0, float(budget.amount), 1 / budget.amount
        self.per_step, self.max_steps = float(budget.by_steps), float(budget.max_steps)

    def progress(self, length: float) -> float:
        """The share of the budget that is used when the present episode has this length."""
        return (self.now + self.per_step * length) * self.per_budget

    def cutoff(self) -> float:
        return min(self.end - self.now, self.max_steps) if self.per_step else self.max_steps

    def end_episode(self, length: float) -> None:
        self.now += length if self.per_step else 1.0

    def is_up(self) -> bool:
        return self.now == self.end


class Traits(NamedTuple):
    reads_next_action: bool
    reads_policy: bool  # in its `target`
    choose_first: bool


class Unwatched:
    """In place of `watching.py`, for a run with no logs and no games during training."""

    def start(self, agent: Agent, task: Task, streams: np.ndarray) -> None:
        """Nothing."""

    def after_step(self, agent: Agent, task: Task, now: float) -> None:
        """Nothing."""


class Unmetered:
    """In place of `meters.py`."""

    def before_step(self, task: Task, state: int, action: int) -> None:
        """Nothing."""

    def after_step(self, agent: Agent, step: Step, now: float) -> None:
        """Nothing."""


class Run:
    def __init__(
        self,
        agent: Agent,
        task: Task,
        epsilon_schedule: Schedule,
        budget: Budget,
        traits: Traits | None = None,
        watch: Any = None,
        meter: Any = None,
    ) -> None:
        self.agent, self.task, self.epsilon_schedule = agent, task, epsilon_schedule
        self.clock, self.choices, self.watch = Clock(budget), Stream(), watch or Unwatched()
        self.meter, self.continuing = meter or Unmetered(), budget.continuing
        self.counts_states = epsilon_schedule.reads("visits", "log_visits")
        self.state_visits = np.zeros((agent.states + 1) * self.counts_states)
        self.passes_over = getattr(task, "_draws_always", False)
        self.reads_next_action, agent._reads_policy, self.choose_first = traits or traits_of(agent)
        self.may_stray = agent._masked and type(agent).act is not Agent.act
        self.is_one_step = type(agent).learn is Agent.learn
        self.guesses = np.zeros(agent.states * self.continuing, int)

    def start(self, streams: np.ndarray) -> None:
        self.choices.state, self.task.rng.state = streams[CHOOSING], streams[TASK]
        self.agent.rng.state, self.agent._seed = streams[LEARNING], streams[TASK]
        self.task.start()
        self.agent.start()
        self.watch.start(self.agent, self.task, streams)

    def reset(self) -> int:
        self.task.rng.drop_leftover()
        self.task.truncated = False
        state = self.task.reset()
        if not is_below(state, self.agent.states):
            raise IndexError(BAD_START)
        return self.revealed(int(state))

    def step(self, state: int, action: int) -> tuple[int, float, bool]:
        self.meter.before_step(self.task, state, action)
        self.task.rng.drop_leftover()
        next_state, reward, terminated = self.move(action)
        self.task.training_steps += 1
        if self.continuing:  # where a step takes the place of an episode
            self.epsilon_schedule.end_episode()
        return self.checked(next_state), float(reward), bool(terminated)

    def move(self, action: int) -> tuple[int, float, bool]:
        return self.task.step(action)

    def checked(self, state: int) -> int:
        if not is_below(state, self.agent.states):
            raise IndexError(BAD_STEP)
        return self.revealed(int(state))

    def revealed(self, state: int) -> int:
        """Some tasks tell only on arrival which actions a state lacks."""
        if self.task._reveals:
            hide(self.agent.q[state], self.task._lacking)
        return state

    def count(self, state: int, pair: int, weight: float) -> float:
        """Count a step from this state and pair, where a schedule asks. Gives the pair's visits."""
        if self.counts_states:
            self.state_visits[U(state)] += weight
        if not self.agent._counts:
            return 1.0
        visits = self.agent._visits[U(pair)] = self.agent._visits[U(pair)] + weight
        return visits

    def visits_on_arriving(self, state: int) -> float:
        return self.state_visits[U(state)] + 1.0 if self.counts_states else 1.0

    def set_alpha(self, steps_before: float, visits: float, log_visits: float) -> None:
        agent = self.agent
        agent._progress = self.clock.progress(steps_before)
        agent.alpha = agent._alpha_schedule.value(Moment(agent._progress, visits, log_visits))

    def set_epsilon(self, steps_before: float, visits: float, log_visits: float) -> None:
        now = Moment(self.clock.progress(steps_before), visits, log_visits)
        self.agent.epsilon = self.agent._policy.epsilon = self.epsilon_schedule.value(now)

    def draw_choice(self) -> None:
        self.agent._u, self.agent._v = self.choices.draw()

    def arrive(self, state: int, steps_before: float) -> None:
        """Get ready to choose. In an episode's last state, that is the draw that is passed over."""
        visits = self.visits_on_arriving(state)
        self.set_epsilon(steps_before, visits, log(visits) if self.counts_states else 0.0)
        self.draw_choice()

    def act(self, state: int) -> int:
        self.agent.rng.drop_leftover()
        action = self.agent.act(state)
        if not is_below(action, self.agent.actions):
            raise IndexError(BAD_ACTION)
        if self.may_stray and self.agent.q[state, int(action)] == UNAVAILABLE:
            raise ValueError(LACKING_ACTION)
        if self.is_one_step:  # which has little else to do while it waits for the choice
            return foreseen(int(action), self.agent.actions)
        guess = row(self.agent.q[state], self.agent.actions).argmax()
        if self.continuing:  # where the best action seldom changes, so the last one will do
            self.guesses[U(state)], guess = guess, self.guesses[U(state)]
        return likely(int(action), int(guess))

    def learn(self, step: Step, steps_before: float, visits: float) -> None:
        self.set_alpha(steps_before, visits, log(visits) if self.agent._counts else 0.0)
        self.agent.rng.drop_leftover()
        self.agent.learn(step)
        passed = (
            steps_before + 1.0 if self.clock.per_step else 1.0 * (step.terminated or step.truncated)
        )
        self.watch.after_step(self.agent, self.task, self.clock.now + passed)
        self.meter.after_step(self.agent, step, self.clock.now + passed)
        if self.continuing:
            self.agent._alpha_schedule.end_episode()

    def end_episode(self, length: float) -> None:
        self.clock.end_episode(length)
        self.agent._alpha_schedule.end_episode()
        self.epsilon_schedule.end_episode()
        if self.passes_over:
            self.task.rng.draw()


def hide(values: np.ndarray, lacking: np.uint64) -> None:
    for action in range(len(values)):
        if (U(lacking) >> U(action)) & U(1):
            values[action] = UNAVAILABLE


def is_below(index: Any, count: int) -> bool:
    return (index >= 0) & (index < count) and index == int(index)


def traits_of(agent: Agent) -> Traits:
    reads_next_action, reads_policy = _reads(type(agent))
    chosen = getattr(agent, "choose_first", None)
    return Traits(reads_next_action, reads_policy, reads_next_action if chosen is None else chosen)


@per_class
def _reads(cls: type[Agent]) -> tuple[bool, bool]:
    methods: Any = [*methods_of(cls).values(), cls.setup]  # which names its helper classes
    own = reach.reached(function for function in methods if function not in vars(Agent).values())
    named = any("next_action" in reach.names_in(f) or reach.reads_last_of(f, 7) for f in own)
    rule = getattr(cls, "rule", None)
    function, first = (rule, 0) if rule else (cls.target, 1)
    return named or reach.reads(function, first + 2), reach.reads(function, first + 1)
