"""A model as a task, which steps through look-up tables.

Random outcomes use Walker's alias method, so a step costs the same however many outcomes it has:
draw one of a pair's slots, then toss a coin between the slot's two outcomes. In the tables, a step
that terminates leads to an extra state after the model's last.
"""

from copy import copy
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from tdsweep.engine.copies import shared
from tdsweep.numerics.compiling import call
from tdsweep.numerics.maths import U
from tdsweep.numerics.streams import Stream
from tdsweep.tasks.model import Model
from tdsweep.tasks.task import Task

SLOT = np.dtype([("threshold", "f8"), ("reward", "f8", (2,)), ("state", "u4", (2,))])
OUTCOME = np.dtype([("reward", "f8"), ("state", "u4"), ("arrival", "u4")])


def sampler(model: Model, always_drawing: bool = False) -> "Sampler":
    draws = always_drawing or model.chance.shape[2] > 1
    own = copy(
        _made(NoisySampler if model.is_noisy else RandomSampler if draws else Sampler, model)
    )
    own.rng = Stream()  # only the tables are shared, as between a run and its games
    return own


@cached(LRUCache(16), condition=Condition())  # the other workers wait, and make no copy
def _made(cls: type["Sampler"], model: Model) -> "Sampler":
    return cls(model)


class Sampler(Task):
    """For a model in which each action has one outcome. A step is `draw`, then `look_up`."""

    _draws_always = False

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.states, self.actions, self.width = model.chance.shape
        self.state = 0
        first = np.flatnonzero(model.start)[None]
        self.first_states = _slots(model.start[first], first, np.zeros(first.shape))[0]
        reward, arrival = (
            self._by_pair(model.reward, 0),
            self._by_pair(np.uint32(model.next_state), 0),
        )
        state = np.where(self._by_pair(model.terminal, True), np.uint32(self.states), arrival)
        if self._draws_always:
            self.slots, sides = _slots(self._by_pair(model.chance, 1), state, reward)
            self.arrivals = shared(arrival.ravel()[sides])
            noise = self._by_pair(model.noise, 0).ravel()[sides] if model.is_noisy else None
            self.noise = shared(np.zeros(sides.shape) if noise is None else noise)
            self.slot, self.coin = 0, 0.0
        else:
            self.table = shared(
                np.rec.fromarrays([reward, state, arrival], OUTCOME)[:, 0].view(OUTCOME, np.ndarray)
            )

    def _by_pair(self, array: Any, extra: float) -> np.ndarray:
        last = np.full((self.actions, self.width), extra, array.dtype)
        return np.concatenate([array.reshape(-1, self.width), last])

    def reset(self) -> int:
        slot, side = self.first_states[0], U(0)
        if len(self.first_states) > 1:
            u, coin = self.rng.draw()
            slot = self.first_states[U(u * len(self.first_states))]
            side = U(coin >= slot["threshold"])
        self.state = int(slot["state"][side])
        return self.state

    def step(self, action: int) -> tuple[int, float, bool]:
        pair = self.state * self.actions + action
        self.draw(pair)
        state, reward = self.look_up(pair, 1)
        self.state = self.arrival(pair)
        return self.state, reward, state == self.states

    def draw(self, pair: int) -> None:
        """The part that vectorises."""

    def look_up(self, pair: int, live: int) -> tuple[int, float]:
        return np.int64(self.table[U(pair)]["state"]), self.table[U(pair)]["reward"]  # type: ignore[return-value]

    def arrival(self, pair: int) -> Any:
        """The model's own next state, also on termination."""
        return np.int64(self.table[U(pair)]["arrival"])


class RandomSampler(Sampler):
    _draws_always = True

    def draw(self, pair: int) -> None:
        u, self.coin = self.rng.draw()
        width = np.uint32(self.width)  # 32 bits, because AVX2 converts and multiplies no more
        self.slot = U(np.uint32(pair)) * U(width) + U(np.int32(u * np.int32(width)))

    def side(self) -> Any:
        return U(self.coin >= self.slots[U(self.slot)]["threshold"])

    def outcome(self) -> tuple[Any, float]:
        slot, side = self.slots[U(self.slot)], self.side()
        return np.int64(slot["state"][side]), slot["reward"][side]

    def look_up(self, pair: int, live: int) -> tuple[int, float]:
        return self.outcome()

    def arrival(self, pair: int) -> Any:
        return np.int64(self.arrivals[U(self.slot), self.side()])


class NoisySampler(RandomSampler):
    def look_up(self, pair: int, live: int) -> tuple[int, float]:
        (state, reward), noise = self.outcome(), self.noise[U(self.slot), self.side()]
        return state, self.rng.polar_normal(reward, noise) if noise and live else reward


def _slots(
    chance: np.ndarray, state: np.ndarray, reward: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slots for each row of outcomes, and each slot's two outcomes as flat indices."""
    threshold = chance * (chance.shape[1] / chance.sum(axis=1, keepdims=True))
    own = np.arange(chance.size, dtype=np.uint32).reshape(chance.shape)
    alias = own.copy()
    if chance.shape[1] > 1:
        call(_pair_up, threshold, alias, np.empty(chance.shape[1], np.int64))
    sides = np.stack([np.where(threshold > 0, own, alias), alias], axis=-1).reshape(-1, 2)
    slots = np.empty(len(sides), SLOT)
    slots["threshold"], slots["state"] = threshold.ravel(), state.ravel()[sides]
    slots["reward"] = reward.ravel()[sides]
    return shared(slots), sides


def _pair_up(threshold: np.ndarray, alias: np.ndarray, order: np.ndarray) -> None:
    """Vose's method: fill each slot that is below 1 from one that is above."""
    for row in range(len(threshold)):
        share, small, large = threshold[row], 0, len(order)
        for k in range(len(order)):  # a stack from either end of `order`
            if share[k] < 1.0:
                order[small], small = k, small + 1
            else:
                order[large - 1], large = k, large - 1
        while small > 0 and large < len(order):
            poor, rich = order[small - 1], order[large]
            alias[row, poor] = row * len(order) + rich
            share[rich] -= 1.0 - share[poor]
            if share[rich] < 1.0:
                order[small - 1], large = rich, large + 1
            else:
                small -= 1
