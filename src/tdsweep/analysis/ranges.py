"""Where to look next when the best value is the last one tried."""

import math
from collections.abc import Sequence

from tdsweep.analysis.axes import is_geometric

# By the last word of a key. A winner at one of these ends has nowhere further to go.
_LIMITS = {
    **dict.fromkeys(("alpha", "gamma", "epsilon", "lam", "decay", "min", "fraction"), (0, 1)),
    **dict.fromkeys(("planning_steps", "temperature", "power"), (0, math.inf)),
    **dict.fromkeys(("n", "tables"), (1, math.inf)),
    "bins": (3, math.inf),
}
_NEVER_ZERO = ("alpha", "decay", "fraction", "temperature")


def beyond(key: str, values: Sequence[float], edge: float) -> list[float]:
    """Up to two values past `edge`, spaced like the sorted `values`. None if it is no edge."""
    if len(values) < 2 or edge not in (values[0], values[-1]):
        return []
    word = key.rpartition(".")[2]
    # A user's own parameter keeps its sign, and one that was tried below 1 may well be a share.
    guess = (0 if values[0] >= 0 else -math.inf, 1 if 0 < values[-1] < 1 else math.inf)
    low, high = _LIMITS.get(word, guess if key.startswith("algo.") else (-math.inf, math.inf))
    inner = values[1] if edge == values[0] else values[-2]
    further = [round(edge + (edge - inner) * k, 14) for k in (1, 2)]
    if is_geometric(values) or (word in _NEVER_ZERO and further[-1] <= 0):
        further = [edge * (edge / inner) ** k for k in (1, 2)]
    whole = all(isinstance(value, int) for value in values)
    inside = (min(max(value, low), high) for value in further)
    rounded = {round(value) if whole else _tidy(value, abs(value - edge)) for value in inside}
    return sorted(rounded - {edge})


def _tidy(value: float, distance: float) -> float:
    return round(value, 2 - math.floor(math.log10(min(distance, abs(value) or 1) or 1)))
