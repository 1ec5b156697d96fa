"""Stand-ins through which a compiled loop calls an agent or a task that runs as Python.

They serve one run at a time. `serving.py` has the Python side.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from tdsweep.agents.agent import Agent, Step
from tdsweep.engine.layout import Common
from tdsweep.numerics.intrinsics import WORD, compiled_as
from tdsweep.tasks.task import Task

START, RESET, ACT, LEARN, COPY, RESUME, GAP = range(-7, 0)  # any other request is an action
FAILED = -(2**63)
CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


def call_back(address: int, request: int) -> int:
    return CALLBACK(address)(request)


@compiled_as(call_back, lambda a, b: types.int64(types.int64, types.int64))
def _call_back(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = ir.FunctionType(WORD, [WORD]).as_pointer()
    return builder.call(builder.inttoptr(values[0], kind), values[1:])


class Channel:
    """What goes back and forth beside the request and its answer."""

    def __init__(self, address: int, logs: int) -> None:
        self.address = address
        self.whole = np.zeros(6, int).view(Common)
        self.stream = np.zeros(2, np.uint64).view(Common)
        self.numbers, self.logged = np.zeros(6).view(Common), np.zeros(logs + 1).view(Common)

    def ask(self, request: int) -> int:
        answer = call_back(self.address, request)
        if answer == FAILED:
            raise RuntimeError("the Python side failed")
        return answer


class TaskProxy(Task):
    def __init__(self, channel: Channel, reveals: bool) -> None:
        super().__init__()
        self.channel, self.instance, self._reveals = channel, 0, reveals
        self.best_reward = 0.0

    def ask(self, request: int) -> int:
        self.channel.whole[0], self.channel.stream[0] = self.instance, self.rng.state
        self.channel.whole[1] = self.training_steps
        answer = self.channel.ask(request)
        self._lacking = self.channel.stream[1]
        return answer

    def start(self) -> None:
        self.instance = self.ask(START)

    def reset(self) -> int:
        return self.ask(RESET)

    def step(self, action: int) -> tuple[int, float, bool]:
        state, answer = self.ask(action), self.channel.numbers
        self.truncated = answer[2] != 0
        return state, answer[0], answer[1] != 0

    def gap(self, state: int, action: int) -> float:
        self.channel.whole[2], self.channel.whole[3] = state, action
        self.ask(GAP)
        self.best_reward = self.channel.numbers[1]
        return self.channel.numbers[0]

    def logged(self) -> Any:
        return self.channel.logged


class AgentProxy(Agent):
    """It shares `q` with the agent, and acts on it unless the agent has an `act` of its own."""

    def __init__(self, agent: Agent, channel: Channel, prototype: int, acts: bool) -> None:
        super().__init__()
        shared = "states actions gamma q _masked _averages _policy _alpha_schedule _counts _visits"
        vars(self).update({name: getattr(agent, name) for name in shared.split()})
        self.channel, self.prototype, self.acts = channel, prototype, acts

    def ask(self, request: int, reward: float) -> int:
        n = self.channel.numbers
        n[0], n[1], n[2] = reward, self.alpha, self.epsilon
        n[3], n[4], n[5] = self._progress, self._u, self._v
        return self.channel.ask(request)

    def start(self) -> None:
        whole, stream = self.channel.whole, self.channel.stream
        stream[0], stream[1] = self.rng.state, self._seed
        whole[0], whole[1], whole[2] = self.prototype, self.q.ctypes.data, self._visits.ctypes.data
        self.ask(START, 0.0)

    def act(self, state: int) -> int:
        self.channel.whole[0] = state
        return self.ask(ACT, 0.0) if self.acts else super().act(state)

    def learn(self, step: Step) -> None:
        w = self.channel.whole
        w[0], w[1], w[2] = step.state, step.action, step.next_state
        w[3], w[4], w[5] = step.terminated, step.truncated, step[6]
        self.ask(LEARN, step.reward)

    def logged(self) -> Any:
        return self.channel.logged
