"""π(a | s) ∝ exp h(s, a),  for which  ∇ ln π(A | s) = 1[a = A] − π(a | s)"""

from typing import ClassVar

import numpy as np

from tdsweep.agents.agent import Agent
from tdsweep.agents.policies.policy import sample
from tdsweep.numerics.maths import exp


class Preferences(Agent):
    """Acts on a softmax of preferences `h`, and estimates state values `v`.

    `q` is v + h − max h: its best action is the likeliest one, and its best value is `v`.
    """

    ignores: ClassVar[tuple[str, ...]] = ("policy",)
    highest_alpha = 1e6

    def setup(self) -> None:
        super().setup()
        self.h, self.v = np.zeros(self.q.shape), self.q.max(axis=1)
        self.pi, self.pi_of = np.zeros(self.actions), -1  # the policy, in this state

    def find_policy(self, state: int) -> None:
        if state != self.pi_of:
            h, total = self.masked(self.h[state], state), 0.0
            top = max(h)
            for a in range(self.actions):
                self.pi[a] = exp(h[a] - top)
                total += self.pi[a]
            for a in range(self.actions):
                self.pi[a] *= 1 / total
            self.pi_of = state

    def act(self, state: int) -> int:
        self.find_policy(state)
        return sample(self.pi, self.rng.random())

    def discounted(self, weight: float) -> float:
        """γ × weight, or 0 before that reaches the slow denormal numbers."""
        return weight * self.gamma if weight > 1e-100 else 0.0

    def ascend(self, state: int, action: int, amount: float) -> None:
        """h += amount × ∇ ln π(action | state)"""
        self.find_policy(state)
        for a in range(self.actions):
            self.h[state, a] += amount * ((a == action) - self.pi[a])
        self.pi_of, level = -1, self.v[state] - max(self.masked(self.h[state], state))
        for a in range(self.actions):
            if self.has(state, a):
                self.q[state, a] = level + self.h[state, a]
