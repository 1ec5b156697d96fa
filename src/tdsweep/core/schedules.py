"""How α and ε change during a run. The same functions serve both."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdsweep.core.jit import piece
from tdsweep.core.maths import exp

_NEGLIGIBLE = 1e-100  # smaller levels become 0 before they reach the slow denormal numbers


class Schedule(NamedTuple):
    """Every schedule as the same five numbers; each uses only some."""

    level: float  # the starting value, times `decay` for each finished episode
    decay: float = 1.0
    min: float = 0.0
    fraction: float = 1.0
    power: float = 0.0


@piece
def next_level(level: float, decay: float, floor: float) -> float:
    """The level for the next episode, so that episode k has max(min, start × decayᵏ)."""
    level *= decay
    return level if level > floor + _NEGLIGIBLE else floor


@piece
def stepwise(schedule: Schedule, progress: float, log_visits: float) -> float:
    """Constant within an episode."""
    return schedule.level


@piece
def linear(schedule: Schedule, progress: float, log_visits: float) -> float:
    """A straight line that reaches `min` when `progress` through the budget reaches `fraction`."""
    left = 1.0 - progress / schedule.fraction
    return schedule.min + (schedule.level - schedule.min) * (left if left > 0.0 else 0.0)


@piece
def by_visits(schedule: Schedule, progress: float, log_visits: float) -> float:
    """level / nᵖ, where n counts the present visit too."""
    return schedule.level * exp(-schedule.power * log_visits)


@piece
def count(visits: np.ndarray, at: int, change: float) -> float:
    total = visits[at] = visits[at] + change
    return total


Rate = Callable[[Schedule, float, float], float]
RATES: dict[str, Rate] = {
    "constant": stepwise,
    "exponential": stepwise,
    "linear": linear,
    "visits": by_visits,
}
