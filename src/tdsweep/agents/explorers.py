"""What the algorithms share that explore by their uncertainty, and are otherwise greedy."""

import math

import numpy as np

from tdsweep.agents.agent import Agent, Step
from tdsweep.common.errors import Unfit

MOST_SUCCESSORS = 64
TOO_MANY = f"a state and action have led to more than the {MOST_SUCCESSORS} states that fit"
TOLERANCE = 1e-3  # of planning, in units of `scale`


class Explorer(Agent):
    family = "Exploration"
    ignores = ("alpha", "q_init", "policy")
    suggests = {"gamma": 0.99}

    def setup(self) -> None:
        if self.reward_range is None:
            raise Unfit("must know what a step can pay. Give the task a reward_range")
        low, self.high = self.reward_range
        self.scale = abs(self.high) or abs(low) or 1.0

    def highest_value(self) -> float:
        if self.gamma == 1:
            raise Unfit("needs a gamma below 1, which bounds the values")
        return max(self.high / (1 - self.gamma), self.high)


class ModelLearner(Explorer):
    """Counts where each pair has led. The state after the last stands for termination."""

    def setup(self) -> None:
        super().setup()
        top = self.highest_value()
        self.q[self.q == 0] = top
        self.v = np.append(np.full(self.states, top), 0.0)
        self.n, self.rewards = np.zeros(self.q.shape), np.zeros(self.q.shape)
        self.successors = np.zeros((*self.q.shape, MOST_SUCCESSORS), np.int32)
        self.counts, self.width = np.zeros(self.successors.shape), np.zeros(self.q.shape, int)
        self.visited, self.known = np.zeros(self.states, int), 0  # a list, and its length

    def count(self, step: Step) -> None:
        s, a, k = step.state, step.action, 0
        there = self.states if step.terminated else step.next_state
        while k < self.width[s, a] and self.successors[s, a, k] != there:
            k += 1
        if k == MOST_SUCCESSORS:
            raise ValueError(TOO_MANY)
        if k == 0 and max(self.n[s]) == 0:
            self.visited[self.known], self.known = s, self.known + 1
        self.successors[s, a, k], self.width[s, a] = there, max(self.width[s, a], k + 1)
        self.counts[s, a, k] += 1
        self.n[s, a] += 1
        self.rewards[s, a] += step.reward

    def plan(self, fewest: int, beta: float) -> None:
        """Value iteration on the pairs that were tried so often, with a bonus of β / √n."""
        change = math.inf
        while change > TOLERANCE * self.scale:
            change = 0.0
            for at in range(self.known - 1, -1, -1):  # later states tend to be nearer the end
                s = self.visited[at]
                for a in range(self.actions):
                    n, future = self.n[s, a], 0.0
                    if n >= fewest:
                        for k in range(self.width[s, a]):
                            future += self.counts[s, a, k] * self.v[self.successors[s, a, k]]
                        bonus = beta * math.sqrt(n)
                        self.q[s, a] = (self.rewards[s, a] + bonus + self.gamma * future) / n
                best = max(self.q[s])
                change, self.v[s] = max(change, abs(best - self.v[s])), best
