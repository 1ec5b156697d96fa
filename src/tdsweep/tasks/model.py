"""A finite task's complete law of motion."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Model:
    """All but `start` are [state, action, outcome]. Outcomes may repeat, or have no chance."""

    start: np.ndarray  # [state]: the chance of starting there
    chance: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray
    noise: np.ndarray  # standard deviation of a normal term in the reward
    available: np.ndarray | None = None  # [state, action], if some states lack some actions

    @classmethod
    def of(cls, start: np.ndarray, *outcomes: np.ndarray | float) -> "Model":
        """From the other fields in order, broadcast against each other; `noise` is optional."""
        arrays = np.broadcast_arrays(*(*outcomes, 0.0)[:5])
        kinds = (float, np.int64, float, bool, float)
        # Possible outcomes go first, so that columns which hold none can be dropped.
        possible = arrays[0] > 0
        order = np.argsort(~possible, axis=2, kind="stable")[..., : possible.sum(axis=2).max()]
        fields = [
            np.ascontiguousarray(np.take_along_axis(one, order, axis=2), kind)
            for one, kind in zip(arrays, kinds, strict=True)
        ]
        return cls(np.asarray(start, float), *fields)

    @classmethod
    def from_outcomes(
        cls,
        states: int,
        actions: int,
        starts: Iterable[tuple[float, int]],
        outcomes: Callable[[int, int], Iterable[tuple]],
    ) -> "Model":
        """An action that a state lacks acts as a random real one, which changes no exact value."""
        available: list[bool] = []
        counts, flat = [], array("d")
        for state in range(states):
            lists = [list(outcomes(state, action)) for action in range(actions)]
            available += map(bool, lists) if any(lists) else [True] * actions
            if any(
                not isinstance(one, tuple | list) or len(one) not in (4, 5)
                for own in lists
                for one in own
            ):
                raise ValueError("outcomes must yield chance, next state, reward, terminated")
            if not all(lists):
                real = [own for own in lists if own]
                mixed = [(one[0] / len(real), *one[1:]) for own in real for one in own]
                lists = [own or mixed or [(1.0, state, 0.0, True)] for own in lists]
            for own in lists:
                counts.append(len(own))
                for one in own:
                    flat.extend(one if len(one) == 5 else (*one, 0.0))
        table = np.zeros((states * actions, max(counts), 5))
        table[np.arange(max(counts)) < np.array(counts)[:, None]] = np.reshape(flat, (-1, 5))
        _check(table.reshape(states, actions, -1, 5))
        start = np.zeros(states)
        for chance, state in starts:
            if state not in range(states) or not chance >= 0:
                raise ValueError(
                    f"the start {state!r} is no state from 0 to {states - 1} with a chance"
                )
            start[state] += chance
        if abs(start.sum() - 1) > 1e-6:
            raise ValueError(f"the chances that starts yields sum to {start.sum():g}, not 1")
        model = cls.of(start, *np.moveaxis(table.reshape(states, actions, -1, 5), -1, 0))
        marks = np.reshape(available, (states, actions))
        return model if marks.all() else replace(model, available=marks)

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether the same actions always give the same episode."""
        one_start = np.count_nonzero(self.start) == 1
        return bool(one_start and self.chance.shape[2] == 1 and not self.is_noisy)

    @cached_property
    def is_noisy(self) -> bool:
        return bool(self.noise.any())

    @cached_property
    def reachable(self) -> np.ndarray:
        """The states in which an agent may ever have to act."""
        goes_on = (self.chance > 0) & ~self.terminal
        seen, frontier = self.start > 0, np.flatnonzero(self.start)
        while len(frontier):
            found = np.unique(self.next_state[frontier][goes_on[frontier]])
            frontier = found[~seen[found]]
            seen[frontier] = True
        return np.flatnonzero(seen)

    @cached_property
    def _rewards(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean reward of each pair's steps that go on, and the rewards of those that end."""
        chance, reward, ends = (
            a[self.reachable] for a in (self.chance, self.reward, self.terminal)
        )
        going_on = chance * ~ends
        steps = (going_on * reward).sum(axis=2)[going_on.any(axis=2)]
        return steps, np.unique(reward[ends & (chance > 0)])

    @cached_property
    def length_direction(self) -> int:
        """1 if lasting is success, −1 if finishing is, and 0 if an end can be either."""
        steps, ends = self._rewards
        if steps.any() and (steps >= 0).all():
            return int((steps > 0).all() and len(ends) > 0)
        if len(ends) != 1 or (steps > 0).any():
            return 0
        return 1 if ends[0] < 0 and len(steps) and not steps.any() else -1

    @cached_property
    def has_free_steps(self) -> bool:
        return bool((self._rewards[0] == 0).any())

    @cached_property
    def pays_all_alike(self) -> bool:
        """Whether every episode that ends has the same return."""
        steps, ends = self._rewards
        return len(ends) == 1 and not steps.any()

    def restricted(self, allowed: np.ndarray) -> "Model":
        """The task in which an action that is not `allowed` [state, action] acts as one that is."""
        states, actions = np.indices(allowed.shape)
        at = states, np.where(allowed, actions, allowed.argmax(axis=1)[:, None])
        fields = self.chance, self.next_state, self.reward, self.terminal, self.noise
        return Model(self.start, *(field[at] for field in fields))

    def among(self, available: np.ndarray) -> "Model":
        """The task whose states have only the actions `available` [state, action]."""
        fields = self.chance, self.next_state, self.reward, self.terminal, self.noise
        table, starts = np.stack(fields, axis=-1), np.flatnonzero(self.start)

        def outcomes(*pair: int) -> list:
            return table[pair][self.chance[pair] > 0].tolist() if available[pair] else []

        first = zip(self.start[starts], starts.tolist(), strict=True)
        return Model.from_outcomes(len(available), available.shape[1], first, outcomes)

    def under(self, policy: np.ndarray | None = None) -> "Model":
        """The same task with a single action: follow `policy` [state, action], or act at random."""
        states, actions, _ = self.chance.shape
        chance = self.chance / actions if policy is None else self.chance * policy[..., None]
        fields = chance, self.next_state, self.reward, self.terminal, self.noise
        return Model.of(self.start, *(field.reshape(states, 1, -1) for field in fields))

    def starting_anywhere(self) -> "Model":
        start = np.isin(np.arange(len(self.start)), self.reachable) / len(self.reachable)
        return replace(self, start=start)

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        """Of the means."""
        rewards = self.reward[self.reachable][self.chance[self.reachable] > 0]
        return float(rewards.min()), float(rewards.max())


def _check(table: np.ndarray) -> None:
    chance, state, reward = (table[..., k] for k in range(3))
    total = chance.sum(axis=2, keepdims=True)
    outside = (state % 1 != 0) | (state < 0) | (state >= len(table))
    for wrong, values, problem in (
        (~(chance >= -1e-12), chance, "the chance {:g}"),
        (~(abs(total - 1) < 1e-6), total, "chances that sum to {:g}, not 1"),
        (outside, state, f"the state {{:g}}. Use 0 to {len(table) - 1}, also when it terminates"),
        (~np.isfinite(reward), reward, "the reward {:g}, which is not finite"),
    ):
        for s, a, k in np.argwhere(wrong)[:1]:
            raise ValueError(f"outcomes({s}, {a}) yields {problem.format(values[s, a, k])}")
