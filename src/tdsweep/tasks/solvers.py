"""Exact values of a known model, by dynamic programming.

`horizon` is a limit on the episode's steps. Without one, an undiscounted value is the limit of ever
longer horizons, which is infinite where rewards pile up for ever.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdsweep.numerics.maths import best_actions
from tdsweep.tasks.model import Model

MOST_WORK = 2_000_000_000  # outcomes visited, a few seconds' worth
MOST_IMPROVEMENTS = 1000
_ROUNDING = 1e-14
_DRIFT = 1e-5  # a change this large beside its value, and steady to rounding, will not die away


class Unsettled(Exception):
    """The values were still moving when the work allowed was used up."""


class Solution(NamedTuple):
    start: float  # the expected value of an episode or, under average reward, of a step
    v: np.ndarray  # [state]
    q: np.ndarray  # [state, action]

    def gaps(self) -> np.ndarray:
        """V(s) − Q(s, a), as [state, action]."""
        with np.errstate(invalid="ignore"):
            return np.where(best_actions(self.q), 0.0, self.q.max(axis=1, keepdims=True) - self.q)


def value_iteration(
    model: Model, gamma: float = 1.0, horizon: int | None = None, work: int = MOST_WORK
) -> Solution:
    """The optimal values."""
    return best_epsilon_greedy(model, 0.0, gamma, horizon, work)


def best_epsilon_greedy(
    model: Model,
    epsilon: float,
    gamma: float = 1.0,
    horizon: int | None = None,
    work: int = MOST_WORK,
) -> Solution:
    """The values of the best policy among those that act at random with chance ε."""
    states, actions, _ = model.chance.shape
    return _solve(
        model, np.full((states, actions), epsilon / actions), 1 - epsilon, gamma, horizon, work
    )


def evaluate_policy(
    model: Model,
    policy: np.ndarray,
    gamma: float = 1.0,
    horizon: int | None = None,
    work: int = MOST_WORK,
) -> Solution:
    """The values of a policy, given as probabilities [state, action]."""
    return _solve(model, np.ascontiguousarray(policy, float), 0.0, gamma, horizon, work)


def policy_iteration(evaluate: Callable[[np.ndarray], Solution], shape: tuple) -> Solution:
    """From the random policy. Tied actions share the next one, so that it too finds any exit."""
    policy = np.full(shape, 1 / shape[1])
    for _ in range(MOST_IMPROVEMENTS):
        solution = evaluate(policy)
        if best_actions(solution.q)[policy > 0].all():
            return solution
        policy = epsilon_greedy_on(solution.q, 0.0)
    raise Unsettled(f"the policy still changed after {MOST_IMPROVEMENTS:,} improvements")


def epsilon_greedy_on(q: np.ndarray, epsilon: float) -> np.ndarray:
    """Probabilities [state, action]."""
    best = best_actions(q)
    return epsilon / q.shape[1] + (1 - epsilon) * best / best.sum(axis=1, keepdims=True)


def _solve(
    model: Model, policy: np.ndarray, greed: float, gamma: float, horizon: int | None, work: int
) -> Solution:
    """Iterate  V(s) = Σₐ policy(s, a) Q(s, a) + greed · maxₐ Q(s, a)  from V = 0."""
    from tdsweep.numerics.compiling import call  # checking a config needs no Numba

    reward = (model.chance * model.reward).sum(axis=2)
    carry = gamma * model.chance * ~model.terminal
    (v, change), q = np.zeros((2, len(policy))), np.zeros(policy.shape)
    # Without a horizon, half steps calm the values of a periodic loop, which would swing for ever.
    pace = 0.5 if horizon is None and gamma == 1 else 1.0
    sweeps = min(horizon or work, work // carry.size + 1)
    arrays = reward, carry, model.next_state, policy, v, change, q
    done, steady, per_call = 0, False, MOST_WORK // 20 // carry.size + 2  # so that Ctrl-C answers
    while done < sweeps and not steady:
        more, steady = call(
            _iterate, *arrays, float(greed), pace, gamma == 1, min(per_call, sweeps - done)
        )
        done += more
    if not steady and done != horizon:
        raise Unsettled(f"the exact values did not settle in {done:,} sweeps")
    drifting = np.abs(change) > 2 * _ROUNDING * (1 + np.abs(v))
    if drifting.any() and done != horizon:
        v[drifting] += change[drifting] * (math.inf if horizon is None else horizon - done)
        q = reward + (carry * np.where(carry > 0, v[model.next_state], 0)).sum(axis=2)
    starts = np.flatnonzero(model.start)
    return Solution(float((model.start[starts] * v[starts]).sum()), v, q)


def _is_steady(change: float, last_change: float, value: float, may_drift: bool) -> bool:
    scale = 1 + abs(value)
    rests_or_drifts = abs(change) <= _ROUNDING * scale or (
        may_drift and abs(change) > _DRIFT * scale
    )
    return rests_or_drifts and abs(change - last_change) <= _ROUNDING * scale


def _iterate(
    reward: np.ndarray,
    carry: np.ndarray,
    next_state: np.ndarray,
    policy: np.ndarray,
    v: np.ndarray,
    change: np.ndarray,
    q: np.ndarray,
    greed: float,
    pace: float,
    may_drift: bool,
    sweeps: int,
) -> tuple[int, bool]:
    """Sweep until each value rests or moves by a fixed amount. Returns the sweeps, and if so."""
    for sweep in range(sweeps):
        steady = sweep > 0
        for s in range(len(v)):
            mean, best, rise_of_best, fastest_rise = 0.0, -math.inf, 0.0, -math.inf
            for a in range(q.shape[1]):
                value = reward[s, a]
                for k in range(carry.shape[2]):
                    value += carry[s, a, k] * v[np.uint64(next_state[s, a, k])]
                rise, q[s, a] = value - q[s, a], value
                mean += policy[s, a] * value
                if value > best:
                    best, rise_of_best = value, rise
                fastest_rise = rise if rise > fastest_rise else fastest_rise
            step = pace * (mean + greed * best - v[s])
            # An action that gains on the best one would overtake it later.
            overtaken = greed > 0 and fastest_rise > rise_of_best + 4 * _ROUNDING * (1 + abs(best))
            steady = steady and not overtaken and _is_steady(step, change[s], v[s], may_drift)
            change[s] = step
        for s in range(len(v)):
            v[s] += change[s]
        if steady:
            return sweep + 1, True
    return sweeps, False
