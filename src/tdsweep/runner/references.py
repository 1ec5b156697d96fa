"""Exact values that a setting is measured against, where its task has a known model."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from tdsweep.common.errors import Unfit
from tdsweep.engine.recorder import PROBE, Optimum
from tdsweep.numerics.maths import best_actions
from tdsweep.tasks import solvers
from tdsweep.tasks.average_reward import best_average
from tdsweep.tasks.model import Model


@lru_cache(maxsize=64)
def optimal(
    model: Model, gamma: float, horizon: int | None, work: int = solvers.MOST_WORK
) -> solvers.Solution | None:
    with suppress(solvers.Unsettled):
        return solvers.value_iteration(model, gamma, horizon, work)
    return None


@lru_cache(maxsize=64)
def best_values(
    model: Model, gamma: float | None, work: int = solvers.MOST_WORK, epsilon: float = 0.0
) -> solvers.Solution | None:
    """With no `gamma`, under average reward."""
    if gamma is not None:
        return optimal(model, gamma, None, work)
    with suppress(solvers.Unsettled):
        return best_average(model, epsilon, work // 10)
    return None


def affordable(steps: int) -> int:
    """The work that is not much more than that of training. It is coarse, for the caches."""
    return min(max(4 << steps.bit_length(), 2**20), solvers.MOST_WORK)


def short_path(model: Any, horizon: int) -> int:
    """A quarter more than the fewest steps."""
    fewest = optimal(replace(model, reward=-np.ones_like(model.reward)), 1.0, horizon)
    return int(-1.25 * fewest.start) if fewest and -fewest.start < horizon else 0


def optimum(model: Model, horizon: int) -> Optimum:
    """The best return and, where some steps are free, in how few steps it can be scored."""
    if (best := optimal(model, 1.0, horizon)) is None:
        return Optimum()
    if not model.has_free_steps:
        return Optimum(best.start)
    steps = replace(model, reward=-np.ones_like(model.reward))
    fewest = optimal(steps.restricted(best_actions(best.q)), 1.0, horizon)
    return Optimum(best.start, -fewest.start if fewest else math.inf)


def reference_returns(
    model: Model, horizon: int, epsilon: float | None, gamma: float, steps: int
) -> dict[str, float]:
    """Undiscounted returns within the cut-off.

    Those that depend on ε are left out if they would take much longer than training's `steps`.
    """
    best = optimal(model, 1.0, horizon)
    if best is None:
        return {}
    returns: dict[str, float | None] = {"optimum": best.start}
    if epsilon is not None:
        work = affordable(steps)
        returns["best_epsilon_greedy"] = _best_exploring(model, horizon, epsilon, work)
        returns["optimal_epsilon_greedy"] = _optimal_exploring(model, horizon, epsilon, gamma, work)
    return {name: value for name, value in returns.items() if value is not None}


@lru_cache(maxsize=4096)
def _best_exploring(model: Model, horizon: int, epsilon: float, work: int) -> float | None:
    with suppress(solvers.Unsettled):
        return solvers.best_epsilon_greedy(model, epsilon, 1.0, horizon, work).start
    return None


@lru_cache(maxsize=4096)
def _optimal_exploring(
    model: Model, horizon: int, epsilon: float, gamma: float, work: int
) -> float | None:
    """The return of ε-greedy on the values that Q-learning approaches, which are discounted."""
    best = optimal(model, 1.0, horizon) if gamma == 1 else optimal(model, gamma, None, work)
    if best is None:
        return None
    with suppress(solvers.Unsettled):
        policy = solvers.epsilon_greedy_on(best.q, epsilon)
        return solvers.evaluate_policy(model, policy, 1.0, horizon, work).start
    return None


def start_probes(model: Model) -> np.ndarray:
    starts = np.flatnonzero(model.start)
    probes = np.zeros(len(starts), PROBE)
    probes["state"], probes["start"] = starts, model.start[starts]
    return probes


def error_probes(model: Model, gamma: float) -> np.ndarray:
    """Every state that the policy reaches, with its exact value. The model has one action."""
    solution, states = optimal(model, gamma, None), model.reachable
    if solution is None or not np.isfinite(solution.v[states]).all():
        raise Unfit(
            f"gamma={gamma:g}: the policy's exact values on this task are infinite or too"
            " slow to find, so prediction cannot be scored. Use a lower gamma, such as 0.99."
        )
    probes = np.zeros(len(states), PROBE)
    probes["state"], probes["start"] = states, model.start[states]
    probes["weight"], probes["exact"] = 1 / len(states), solution.v[states]
    return probes


def table_of(model: Model, solution: solvers.Solution) -> np.ndarray:
    """For pictures: NaN in the states that are never reached, and −∞ for what a state lacks."""
    q = np.full(solution.q.shape, np.nan)
    q[model.reachable] = solution.q[model.reachable]
    return q if model.available is None else np.where(model.available | np.isnan(q), q, -np.inf)
