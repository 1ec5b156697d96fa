"""Tables of values, laid out as their task says."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tdsweep.numerics.maths import best_actions
from tdsweep.tasks.maps import ARROWS

MOST_SLICES = 4  # of a layout with more than two axes


class StateLayout(NamedTuple):
    axes: dict[str, list]
    actions: Sequence[str] = ()

    @classmethod
    def of(
        cls, arrays: Mapping[str, np.ndarray], env: Mapping[str, Any], states: int
    ) -> "StateLayout":
        if "layout" in arrays:
            return cls(**json.loads(arrays["layout"].item()))
        if env["kind"] == "grid":
            rows, columns = len(env["map"]), len(env["map"][0])
            return cls({"row": [*range(rows)], "column": [*range(columns)]}, ARROWS)
        return cls({"state": [*range(states)]})

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @property
    def is_folded(self) -> bool:
        """Whether a cell has to stand for all the states along the earlier axes."""
        return math.prod(self.shape[:-2]) > MOST_SLICES

    def action(self, index: Any) -> str:
        return self.actions[index] if index < len(self.actions) else str(index)

    def slices(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """`values` [state, ...] as [row, column, ...], by the labels of the earlier axes."""
        cells = values[: math.prod(self.shape)].reshape(-1, *self.shape[-2:], *values.shape[1:])
        if self.is_folded:
            return {"": np.fmax.reduce(cells)}
        earlier = list(self.axes.items())[:-2]
        names = (
            ", ".join(f"{name}: {labels[k]}" for (name, labels), k in zip(earlier, at, strict=True))
            for at in np.ndindex(self.shape[:-2])
        )
        return dict(zip(names, cells, strict=True))


class Table(NamedTuple):
    name: str
    q: np.ndarray  # [run, state, action]; NaN in states that mean nothing
    is_exact: bool = False
    paths: Sequence[np.ndarray] = ()  # the states of greedy games

    @property
    def v(self) -> np.ndarray:
        """[run, state]"""
        return self.q.max(axis=2)

    @property
    def best(self) -> np.ndarray:
        """The first run's best actions, as marks [state, action]."""
        return best_actions(self.q[0])


def learnt(q: np.ndarray, exact: np.ndarray | None, first: float | None) -> np.ndarray:
    """With NaN in the states that are never reached or, if those are unknown, never updated."""
    if exact is not None:
        return np.where(np.isnan(exact[:, :1]), np.nan, q)
    untouched = ((q == first) | np.isneginf(q)).all(axis=2, keepdims=True)
    return np.where(untouched, np.nan, q)
