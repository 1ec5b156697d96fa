"""Agents and tasks as plain Python, answering the requests of their proxies."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tdsweep.agents.agent import Agent, Step
from tdsweep.engine.deep_copies import copy_of
from tdsweep.engine.module_state import ModuleState
from tdsweep.engine.proxies import (
    ACT,
    CALLBACK,
    COPY,
    FAILED,
    GAP,
    LEARN,
    RESET,
    RESUME,
    START,
    AgentProxy,
    Channel,
    TaskProxy,
)
from tdsweep.engine.run import ACTION, STATE, Traits, traits_of
from tdsweep.numerics import generators
from tdsweep.numerics.maths import U
from tdsweep.tasks.task import Task


class Server:
    def __init__(self, logs: int) -> None:
        self.error: BaseException | None = None
        self._callback = CALLBACK(self._answer)
        self.channel = channel = Channel(
            ctypes.cast(self._callback, ctypes.c_void_p).value or 0, logs
        )
        views: Any = (array.data for array in (channel.whole, channel.stream, channel.numbers))
        self.whole, self.stream, self.numbers = views
        self.logged = np.asarray(channel.logged) if logs else None

    def _answer(self, request: int) -> int:
        try:
            return self.serve(request)
        except BaseException as error:  # it cannot pass through compiled code
            self.error = error
            return FAILED

    def serve(self, request: int) -> int:
        raise NotImplementedError

    def close(self) -> None:
        """Once no more requests will come."""

    @contextmanager
    def serving(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError:
            if self.error:
                raise self.error from None
            raise
        finally:
            self.close()


def whole_number(value: Any, problem: str) -> int:
    if not isinstance(value, int | float | np.number | np.bool_) or float(value) % 1 != 0:
        raise ValueError(f"{problem}: {value!r}")
    return int(value)


class TaskServer(Server):
    """Each run's instance is kept for its greedy games. Number 0 is the copy that plays earlier."""

    def __init__(self, prototype: Task, state: ModuleState) -> None:
        super().__init__(len(prototype.logs))
        self.state = state
        self.prototype, self.proxy = prototype, TaskProxy(self.channel, prototype._reveals)
        self.tasks: list[Any] = [None]
        self.streams: dict[int, int] = {}

    def serve(self, request: int) -> int:
        task = self.tasks[number := self.whole[0]]
        if request >= 0:
            task.rng._half_used, task.training_steps = False, self.whole[1]
            state, self.numbers[0], terminated = stepped(task, request)
            self.numbers[1], self.numbers[2] = bool(terminated), bool(task.truncated)
            if self.logged is not None:
                self.logged[:] = task.logged()
            if task._reveals:
                self.stream[1] = task._lacking
            return state if type(state) is int else whole_number(state, f"step {STATE}")
        if request == GAP:
            task.training_steps = self.whole[1]
            self.numbers[0] = task.gap(self.whole[2], self.whole[3])
            self.numbers[1] = task.best_reward
            return 0
        if request == RESET:
            task.training_steps = self.whole[1]
            self._seed(number)
            task.rng._half_used = task.truncated = False
            state, self.stream[1] = task.reset(), task._lacking
            return whole_number(state, f"reset {STATE}")
        if request == COPY:
            self.paused = generators.state()  # first, since copying a generator draws
            self.tasks[0], self.streams[0] = copy_of(task), -1
        elif request == RESUME:
            generators.restore(self.paused)
        else:
            self.state.reset()
            self.tasks.append(self.state.copy(self.prototype))
            self._seed(number := len(self.tasks) - 1)
            self.tasks[number].start()
            return number
        return 0

    def _seed(self, number: int) -> None:
        if self.streams.get(number) != (stream := self.stream[0]):
            self.streams[number], self.tasks[number].rng.state = stream, U(stream)
            generators.seed(stream)
            generators.seed_those_of(self.tasks[number])

    def close(self) -> None:
        for task in self.tasks[1:]:
            with suppress(AttributeError):  # its start may have failed
                task.close()


def stepped(task: Task, action: int) -> tuple[Any, float, Any]:
    result = task.step(action)
    try:
        state, reward, terminated = result
        return state, float(reward), terminated
    except (TypeError, ValueError):
        raise ValueError(f"step must return state, reward, terminated, not {result!r}") from None


class AgentServer(Server):
    def __init__(self, logs: int, state: ModuleState, resets: bool, continuing: bool) -> None:
        super().__init__(logs)
        self.continuing = continuing
        self.state, self.resets = state, resets  # unless the task's server sees to that
        self.prototypes: list[Agent] = []

    def proxy(self, agent: Agent, acts: bool) -> tuple[AgentProxy, Traits]:
        self.prototypes.append(agent)
        acts = acts or type(agent).act is not Agent.act
        return AgentProxy(agent, self.channel, len(self.prototypes) - 1, acts), traits_of(agent)

    def serve(self, request: int) -> int:
        whole, action = self.whole.tolist(), 0
        if request == START:
            self._begin(*whole[:3])
        agent = self.agent
        reward, agent.alpha, epsilon, agent._progress, agent._u, agent._v = self.numbers.tolist()
        agent.epsilon = agent._policy.epsilon = epsilon
        agent.rng._half_used = False
        if request == LEARN:
            s, a, s_next, terminated, truncated, a_next = whole
            agent.learn(Step(s, a, reward, s_next, terminated > 0, truncated > 0, a_next))
            if terminated or truncated or self.continuing:
                agent._alpha_schedule.end_episode()
            if self.logged is not None:
                self.logged[:] = agent.logged()
        elif request == ACT:
            action = whole_number(agent.act(whole[0]), f"act {ACTION}")
        else:
            agent.start()
        if agent.q is not self.q:
            self.q[:], agent.q = agent.q, self.q
        return action

    def _begin(self, number: int, *addresses: int) -> None:
        prototype, views = self.prototypes[number], dict[int, Any]()
        for array, address in zip((prototype.q, prototype._visits), addresses, strict=True):
            memory: Any = (ctypes.c_double * array.size).from_address(address)
            views[id(array)] = np.frombuffer(memory).reshape(array.shape)
        if self.resets:
            self.state.reset()
            generators.seed(self.stream[1])
        self.q, self.agent = views[id(prototype.q)], self.state.copy(prototype, views)
        self.agent.rng.state = U(self.stream[0])
        generators.seed_those_of(self.agent, self.agent._policy)
