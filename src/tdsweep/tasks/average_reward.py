"""Exact values of a continuing task, by relative value iteration (Puterman 1994, section 8.5.5)."""

import math

import numpy as np

from tdsweep.tasks.model import Model
from tdsweep.tasks.solvers import MOST_WORK, Solution, Unsettled

SETTLED = 1e-13


def best_average(model: Model, epsilon: float = 0.0, work: int = MOST_WORK // 10) -> Solution:
    """The best reward per step, with chance ε of a random action, and the differential values."""
    from tdsweep.numerics.compiling import call  # checking a config needs no Numba

    reward, states = (model.chance * model.reward).sum(axis=2), model.reachable
    q, v = np.zeros(reward.shape), np.zeros(len(reward))
    arrays = reward, model.chance, model.next_state, states, q, v
    gain, span = call(relative_values, *arrays, float(epsilon), work // model.chance.size + 1)
    if span > 1e-9 * (1 + abs(gain)):
        raise Unsettled("the reward per step did not settle; it may depend on the state")
    level = v @ model.start
    return Solution(gain, v - level, q - gain - level)


def average_of(model: Model, policy: np.ndarray) -> Solution:
    """The same for a policy [state, action]. States that it never reaches count too."""
    gain, v, _ = best_average(model.starting_anywhere().under(policy))
    v = v - v @ model.start
    return Solution(gain, v, (model.chance * (model.reward + v[model.next_state])).sum(2) - gain)


def _backup(values: np.ndarray, epsilon: float) -> float:
    return (1 - epsilon) * max(values) + epsilon * sum(values) / len(values)


def relative_values(
    reward: np.ndarray,
    chance: np.ndarray,
    next_state: np.ndarray,
    states: np.ndarray,
    q: np.ndarray,
    v: np.ndarray,
    epsilon: float,
    sweeps: int,
) -> tuple[float, float]:
    """Fills `q` and `v` for these `states`. Gives the reward per step, and how far it may be off.

    `chance` and `next_state` are [state, action, outcome]. A task's `start` may call it.
    """
    low, high = -math.inf, math.inf
    for _ in range(sweeps):
        for s in states:
            for a in range(q.shape[1]):
                value = reward[s, a]
                for k in range(chance.shape[2]):
                    value += chance[s, a, k] * v[next_state[s, a, k]]
                q[s, a] = value
        low, high, size = math.inf, -math.inf, 1.0
        for s in states:
            change = _backup(q[s], epsilon) - v[s]
            low, high, size = min(low, change), max(high, change), max(size, abs(v[s]))
        if high - low < SETTLED * size:
            break
        for s in states:  # half steps, or the values of a periodic chain would swing for ever
            v[s] += (_backup(q[s], epsilon) - v[s] - low) / 2
    return (low + high) / 2, high - low
