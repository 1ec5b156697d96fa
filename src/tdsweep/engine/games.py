"""Greedy games with trained tables. Ties are uniform at random, and nothing is learnt."""

from typing import Any, NamedTuple

import numpy as np

from tdsweep.agents.agent import argmax
from tdsweep.engine.access import copy_into, local, put_back
from tdsweep.engine.loop import NOW
from tdsweep.engine.proxies import COPY, RESUME, TaskProxy
from tdsweep.engine.run import BAD_STEP, hide, is_below
from tdsweep.engine.run import TASK as TRAINING_TASK
from tdsweep.engine.samplers import RandomSampler
from tdsweep.numerics.maths import sum_in_order
from tdsweep.numerics.streams import Purpose, Stream
from tdsweep.tasks.task import MOST_ACTIONS, Task

CHOOSING, TASK = int(Purpose.GREEDY_CHOOSING), int(Purpose.GREEDY_TASK)
FIRST_LOOK = 16  # a game looks for a loop after this many steps, and at each doubling


class Games(NamedTuple):
    returns: np.ndarray  # [run, game]
    cut_off: np.ndarray  # [run]: the share of games
    paths: np.ndarray  # [run, step]: states of the first game, padded with −1, where asked for

    @property
    def mean_returns(self) -> np.ndarray:
        return sum_in_order(self.returns) / self.returns.shape[1]


class Player:
    def __init__(self, task: Task, max_steps: int) -> None:
        self.task, self.max_steps, self.choices = task, max_steps, Stream()
        self.is_random = self.by_chance = True  # whether the games so far could have gone otherwise
        self.is_new = False  # if so, its task has yet to draw the run's instance

    def start(self, streams: np.ndarray) -> None:
        if self.is_new:
            self.task.rng.state = streams[TRAINING_TASK]
            self.task.start()
        self.choices.state, self.task.rng.state = streams[CHOOSING], streams[TASK]
        self.by_chance = self.is_random

    def borrow(self, task: Any) -> None:
        """Play on a copy of a task that is being trained on."""
        copy_into(self.task, task)

    def give_back(self) -> None:
        """Training goes on."""

    def play(self, q: np.ndarray, path: np.ndarray) -> tuple[float, bool]:
        """One game's return, and whether it terminated. `path` takes as many states as fit."""
        self.task.rng.drop_leftover()
        self.task.truncated = False
        seen, total, steps, room, look_at = self.task.reset(), 0.0, 0, len(path), FIRST_LOOK
        terminated = truncated = False
        while True:
            if not is_below(seen, len(q)):
                raise IndexError(BAD_STEP)
            state = int(seen)
            if steps < room:
                path[steps] = state
            if steps == look_at and not terminated:
                period, reward = self.loop_from(state, q, steps)
                laps = (self.max_steps - steps) // period if period else 0
                look_at *= 2
                if period:
                    total, steps, room = total + laps * reward, steps + laps * period, 0
            if terminated or truncated or steps >= self.max_steps:
                return self.end_game(total), terminated
            self.task.rng.drop_leftover()
            seen, reward, ended = self.task.step(self.choose(q[state]))
            total, steps = total + reward, steps + 1
            terminated, truncated = bool(ended), self.task.truncated

    def choose(self, values: np.ndarray) -> int:
        self.by_chance = self.by_chance or argmax(values, 0.0) != argmax(values, 0.999)
        return argmax(values, self.choices.draw()[1])

    def loop_from(self, state: int, q: np.ndarray, limit: int) -> tuple[int, float]:
        return 0, 0.0

    def end_game(self, total: float) -> float:
        """The streams' rule, and the precision in which such games have always been saved."""
        self.choices.draw()
        return float(np.float32(total))


class ProxyPlayer(Player):
    task: TaskProxy

    def __init__(self, task: Task, max_steps: int) -> None:
        super().__init__(task, max_steps)
        self.values = np.zeros(MOST_ACTIONS)

    def choose(self, values: np.ndarray) -> int:
        """A game may come to a state whose mask training has not seen."""
        for action in range(len(values)):
            self.values[action] = values[action]
        hide(self.values, self.task._lacking)
        return super().choose(self.values[: len(values)])

    def borrow(self, task: Any) -> None:
        self.task.instance, self.task.training_steps = task.ask(COPY), task.training_steps

    def give_back(self) -> None:
        self.task.ask(RESUME)


class ModelPlayer(Player):
    """Knows the model, and so need not play out a loop, or a game that would be the first again."""

    task: RandomSampler

    def __init__(self, task: Task, max_steps: int, is_deterministic: bool) -> None:
        super().__init__(task, max_steps)
        self.is_random = not is_deterministic
        self.found, self.seen = np.zeros(task.states + 1, int), np.zeros(task.states + 1, bool)

    def borrow(self, task: Any) -> None:
        """A model is the same for all."""

    def end_game(self, total: float) -> float:
        return total

    def loop_from(self, state: int, q: np.ndarray, limit: int) -> tuple[int, float]:
        """(period, its reward) if the game from here never ends and its rewards are foregone.

        That is so on a plain cycle, and in a trap where every step pays the same. Otherwise, or if
        more than `limit` states lie ahead, the period is 0.
        """
        task, found, seen = self.task, self.found, self.seen
        found[0], seen[state], count, done = state, True, 1, 0
        lowest, highest, lap, moves, comes_back, hopeless = np.inf, -np.inf, 0.0, 0, False, False
        while done < count and not hopeless:
            s, done = found[done], done + 1
            top, before = max(q[s]), moves
            for at in range(s * task.actions * task.width, (s + 1) * task.actions * task.width):
                if q[s, at // task.width % task.actions] == top:
                    slot = task.slots[at]
                    moves, lap = moves + 1, lap + slot["reward"][0]
                    for side in range(2):
                        ahead, reward = slot["state"][side], slot["reward"][side]
                        lowest, highest = min(lowest, reward), max(highest, reward)
                        comes_back |= ahead == state
                        hopeless |= (
                            ahead == task.states or task.noise[at, side] > 0 or count > limit
                        )
                        if not hopeless and not seen[ahead]:
                            found[count], seen[ahead], count = ahead, True, count + 1
            hopeless |= moves == before  # its values are NaN
        for k in range(count):
            seen[found[k]] = False
        if not hopeless and lowest == highest:
            return 1, lowest
        return (count if not hopeless and comes_back and moves == count else 0), lap


def play_each(
    players: Any,
    q: np.ndarray,
    states: int,
    streams: np.ndarray,
    traced: np.ndarray,
    games: Games,
    stop: np.ndarray,
) -> None:
    count, paths = games.returns.shape[1], 0
    for run in range(len(q)):
        player: Player = local(players, run)
        player.start(streams[run])
        total, terminated, cuts = 0.0, False, 0
        for game in range(count):
            if stop[NOW]:
                return
            if game == 0 or player.by_chance:
                room = games.paths.shape[1] if traced[run] and game == 0 else 0
                total, terminated = player.play(q[run][:states], games.paths[paths, :room])
            games.returns[run, game] = total
            cuts += not terminated
        games.cut_off[run] = cuts / count
        paths += traced[run]
        put_back(players, run, player)
