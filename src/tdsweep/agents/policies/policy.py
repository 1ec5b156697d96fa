"""The class from which every policy inherits."""

from typing import Any, ClassVar

import numpy as np

from tdsweep.common.component import Component
from tdsweep.numerics.maths import StaticInt, row
from tdsweep.numerics.reach import is_own, names_in, reached

UNAVAILABLE = -1e300  # the value of an action that a state does not have
LOWEST = UNAVAILABLE / 2
BAD_CHANCES = "probabilities must give chances that sum to 1. An exp that overflows gives NaN"


class Policy(Component):
    """How an agent picks an action from a state's values `q`. It writes `probabilities`."""

    _not_fields: ClassVar = (*Component._not_fields, "epsilon")
    uses_epsilon = False  # if no method reads ε, its settings leave it out, and its schedule

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = reached(value for value in vars(cls).values() if is_own(value))
        cls.uses_epsilon |= any("epsilon" in names_in(function) for function in own)

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.epsilon = 0.0  # of the present step
        self._actions = self._arrays = StaticInt(0)

    def probabilities(self, q: np.ndarray) -> np.ndarray:
        raise NotImplementedError("a policy needs a method probabilities")

    def choose(self, q: np.ndarray, u: float, v: float) -> int:
        """An action with those chances, given two uniform fractions."""
        values, pi = row(q, self._actions), row(self.probabilities(q), self._actions)
        if not (abs(sum(pi) - 1) < 1e-6 and min(pi) >= 0) and abs(sum(values)) < np.inf:
            raise ValueError(BAD_CHANCES)
        return sample(among_available(pi, values) if min(values) < LOWEST else pi, v)


def sample(weights: np.ndarray, fraction: float) -> int:
    """An action with a chance in proportion to its weight."""
    wanted = fraction * sum(weights)
    seen, action = 1.0 * weights[0], 0
    for a in range(1, len(weights)):  # never past the last action, even when weights are NaN
        action = a if seen <= wanted else action
        seen += weights[a]
    return action


def among_available(pi: np.ndarray, q: np.ndarray) -> np.ndarray:
    """`pi`, with the chance of the actions that the state lacks shared among the others."""
    available = q >= LOWEST
    return (pi + sum(pi * (1.0 - available)) / sum(available)) * available


def check_masks(q: np.ndarray) -> None:
    """For tables of a task whose states lack some actions."""
    if ((abs(q) > 1e200) & np.isfinite(q) & (q != UNAVAILABLE)).any():
        raise ValueError(
            f"it has used the value of an action that a state lacks, which is {UNAVAILABLE:g}."
            " Leave those out, as in q_next[self.available(q_next)].mean()"
        )
