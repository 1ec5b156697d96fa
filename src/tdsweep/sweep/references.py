"""Exact values that a setting is measured against, where its task has a known model."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from tdsweep.core import exact
from tdsweep.core.model import Model
from tdsweep.core.tally import PROBE
from tdsweep.errors import UserError


@lru_cache(maxsize=64)
def optimal(model: Model, gamma: float, horizon: int | None) -> exact.Solution | None:
    with suppress(exact.Unsettled):
        return exact.value_iteration(model, gamma, horizon)
    return None


@lru_cache(maxsize=256)
def reference_returns(model: Model, horizon: int, epsilon: float | None) -> dict[str, float]:
    """Undiscounted returns within the cut-off. One that would take too long is left out."""
    best = optimal(model, 1.0, horizon)
    if best is None:
        return {}
    returns = {"optimum": best.start}
    if epsilon is not None:
        with suppress(exact.Unsettled):
            policy = exact.epsilon_greedy_on(best.q, epsilon)
            returns["best_epsilon_greedy"] = exact.best_epsilon_greedy(
                model, epsilon, 1.0, horizon
            ).start
            returns["optimal_epsilon_greedy"] = exact.evaluate_policy(
                model, policy, 1.0, horizon
            ).start
    return returns


def start_probes(model: Model) -> np.ndarray:
    starts = np.flatnonzero(model.start)
    probes = np.zeros(len(starts), PROBE)
    probes["state"], probes["start"] = starts, model.start[starts]
    return probes


def error_probes(model: Model, gamma: float) -> np.ndarray:
    """Every state that the policy reaches, with its exact value. The model has one action."""
    solution, states = optimal(model, gamma, None), model.reachable
    if solution is None or not np.isfinite(solution.v[states]).all():
        raise UserError(
            f"gamma={gamma:g}: the random policy's exact values on this task are infinite or too"
            " slow to find, so prediction cannot be scored. Use a lower gamma, such as 0.99."
        )
    probes = np.zeros(len(states), PROBE)
    probes["state"], probes["start"] = states, model.start[states]
    probes["weight"], probes["exact"] = 1 / len(states), solution.v[states]
    return probes
