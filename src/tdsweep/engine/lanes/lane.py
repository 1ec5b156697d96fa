"""A run with its step in flight, cut into the parts that the passes of the lane loop take."""

from copy import copy
from typing import Any

import numpy as np

from tdsweep.agents.agent import Agent, Step
from tdsweep.agents.schedules.schedule import Moment
from tdsweep.common.fields import per_class
from tdsweep.engine.lanes.memory import replaced
from tdsweep.engine.layout import methods_of
from tdsweep.engine.proxies import TaskProxy
from tdsweep.engine.recorder import Episode
from tdsweep.engine.run import Run, Unmetered, Unwatched
from tdsweep.engine.samplers import Sampler
from tdsweep.numerics import reach
from tdsweep.numerics.maths import U


def lane_for(run: Run) -> "Lane | None":
    """None for a run that only the plain loop can take."""
    agent, policy = run.agent, run.agent._policy
    schedules = agent._alpha_schedule, run.epsilon_schedule
    if (
        not (_is_one_step(type(agent)) and isinstance(run.watch, Unwatched))
        or not isinstance(run.meter, Unmetered)
        or not all(_only_computes(type(one)) for one in (policy, *schedules))
        or agent._arrays
        or policy._arrays
        or reach.is_users(type(policy).choose)
        or isinstance(run.task, TaskProxy)
    ):
        return None
    return (SamplingLane if isinstance(run.task, Sampler) else Lane)(run)


@per_class
def _is_one_step(cls: type[Agent]) -> bool:
    """Whether it only writes a `target` that changes nothing, and that reads no table."""
    own = {name: f for name, f in methods_of(cls).items() if f is not vars(Agent).get(name)}
    functions = reach.reached(own.values())
    looks_further = any({"q", "rng"} & {*reach.names_in(function)} for function in functions)
    changes = any(map(reach.has_effects, functions))
    return own.keys() & vars(Agent).keys() == {"target"} and not looks_further and not changes


@per_class
def _only_computes(cls: type) -> bool:
    methods = (function for name, function in methods_of(cls).items() if name != "end_episode")
    return not any(map(reach.has_effects, reach.reached(methods)))


class Lane:
    """A pair is state × actions + action. Termination leads to the extra state `end`.

    Before an episode, a lane acts as if a step from `end` had just led to the start, and so needs
    no branch. What it learns from that goes to the row of `end`, which nothing reads.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.actions, self.end = run, run.agent.actions, run.agent.states
        schedules = run.agent._alpha_schedule, run.epsilon_schedule
        self.alpha_moves, self.epsilon_moves = (s.reads(*Moment._fields) for s in schedules)
        self.index = self.origin = 0  # of the run, and of its table among all
        self.state = self.pair = self.first_action = 0
        self.reward = self.value = 0.0  # of the step in flight, and its pair's
        self.learnt, self.learnt_value = 0, 0.0  # a new value that is still to be written
        self.pair_visits = self.state_visits = 1.0
        self.log_pair_visits = self.log_state_visits = 0.0
        self.total = self.length = self.cutoff = 0.0  # of the episode
        self.arrival = 0

    def end_episode(self, recorder: Any) -> None:
        run, terminated = self.run, self.pair >= self.end * self.actions
        run.count(U(self.pair) // U(self.actions), self.pair, -1.0)  # which was no step
        if self.length > 0.0:
            recorder.end_episode(
                run, Episode(self.total, self.length, self.first_action, terminated)
            )

    def begin_episode(self) -> None:
        run = self.run
        self.pair, self.reward = self.end * self.actions, 0.0
        self.total, self.length, self.cutoff = 0.0, -1.0, run.clock.cutoff()
        self.arrive(run.reset())
        if not self.alpha_moves:
            run.set_alpha(0.0, 1.0, 0.0)
        if not self.epsilon_moves:
            run.set_epsilon(0.0, 1.0, 0.0)

    def arrive(self, state: int) -> None:
        self.state = state
        if self.run.counts_states:
            self.state_visits = self.run.visits_on_arriving(state)

    def move(self, q: np.ndarray, live: int) -> int:
        """The scalar part of a step. Gives where the next state's values begin."""
        pair, origin = self.pair, self.origin
        self.value = q[U(origin + pair)]
        visits = self.run.count(self.state, pair, 1.0)  # a branch on `live` would cost more
        if self.run.agent._counts:
            self.pair_visits = visits
        state = self.observe(pair, live)
        self.arrive(state)
        return origin + state * self.actions

    def set_alpha(self) -> None:
        self.run.set_alpha(self.length, self.pair_visits, self.log_pair_visits)

    def set_epsilon(self) -> None:
        self.run.set_epsilon(self.length + 1.0, self.state_visits, self.log_state_visits)

    def decide(self, q: Any, notes_first_action: bool) -> bool:
        """Learn from the step just made, and choose the next. True if the episode is over."""
        agent, state, length = self.run.agent, self.state, self.length + 1.0
        terminated, here = state == self.end, state * self.actions
        action = agent._policy.choose(q, agent._u, agent._v)
        value = agent._updated(self.value, Step(0, 0, self.reward, 0, terminated, False, action), q)
        if not self.run.choose_first:  # the step may have stayed put
            action = agent._policy.choose(replaced(q, self.pair - here, value), agent._u, agent._v)
        if notes_first_action:
            first_action = self.first_action
            self.first_action = action if length == 0.0 else first_action
        self.learnt, self.learnt_value, self.pair = self.origin + self.pair, value, here + action
        self.total, self.length = self.total + self.reward, length
        return terminated | (length >= self.cutoff)

    def advance(self, live: int) -> None:
        """The part of a step that may vectorise."""
        if live:
            action = self.pair - self.state * self.actions
            state, self.reward, terminated = self.run.step(self.state, action)
            self.arrival = self.end if terminated else state
            self.cutoff = 0.0 if self.run.task.truncated else self.cutoff

    def observe(self, pair: int, live: int) -> int:
        return self.arrival


class SamplingLane(Lane):
    """A model has no state to disturb, so a lane that is not live steps it too, without a branch.

    Its draw is the one that the streams' rule passes over.
    """

    def __init__(self, run: Run) -> None:
        super().__init__(copy(run))
        self.run.passes_over = False

    def advance(self, live: int) -> None:
        self.run.task.draw(self.pair)  # type: ignore[attr-defined]

    def observe(self, pair: int, live: int) -> int:
        state, self.reward = self.run.task.look_up(pair, live)  # type: ignore[attr-defined]
        return state
