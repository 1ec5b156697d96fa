"""Greedy games with trained tables. Ties are uniform at random, and nothing is learnt."""

import time
from typing import NamedTuple

import numpy as np

from tdsweep.core.agent import best, best_action
from tdsweep.core.algorithms import qlearning
from tdsweep.core.jit import I, U, kernel, piece
from tdsweep.core.maths import sum_in_order
from tdsweep.core.runs import Course, Method, Runs, Tuning
from tdsweep.core.schedules import Schedule
from tdsweep.core.streams import Purpose, draw, normal
from tdsweep.core.tables import Tables, draw_start
from tdsweep.core.task import Task
from tdsweep.core.training import Watcher, paced, train

LONGEST_PATH = 20_000
FIRST_LOOK = 16  # a game looks for a loop after this many steps, and at each doubling


class Games(NamedTuple):
    returns: np.ndarray  # [run, game]
    cut_off: np.ndarray  # [run]: the share of games
    paths: np.ndarray  # [run, step]: states of the first game, padded with −1, where asked for

    @property
    def mean_returns(self) -> np.ndarray:
        return sum_in_order(self.returns) / self.returns.shape[1]


def play(
    task: Task,
    q: np.ndarray,
    runs: Runs,
    games: int,
    max_steps: int,
    traced: np.ndarray | None = None,
    watch: Watcher = lambda share: None,
) -> Games:
    """Play each run's table q[run]. `traced` marks the runs whose path is wanted, on a model."""
    traced = np.zeros(len(runs), bool) if traced is None else traced
    paths = np.full((traced.sum(), min(max_steps, LONGEST_PATH) + 1), -1, np.int32)
    if task.model is None:  # the training loop, with α and ε at zero
        idle = Schedule(0.0)
        parts = [(Tuning(idle, idle, seed=t.seed, fresh=t.fresh), r) for t, r in runs.parts]
        method, course = Method(qlearning.ALGORITHM, False), Course(games, False, max_steps, games)
        played = train(method, task, course, Runs(parts), watch, greedy_on=q)
        return Games(played.curves[..., 0].astype(float), played.tallies["cut_off"] / games, paths)
    result = Games(np.empty((len(runs), games)), np.zeros(len(runs)), paths)
    streams = np.stack(
        [runs.streams(Purpose.GREEDY_ACTIONS), runs.streams(Purpose.GREEDY_WORLD)], 1
    )
    scratch = np.zeros((2, task.states), np.int64)
    first, count = 0, 1
    while first < len(runs):  # in short calls, so that Ctrl-C answers
        watch(first / len(runs))
        own, began = slice(first, first + count), time.perf_counter()
        part = Games(result.returns[own], result.cut_off[own], paths[traced[:first].sum() :])
        with np.errstate(all="ignore"):
            _play_all(
                task.world,
                np.ascontiguousarray(q[own]),
                streams[own],
                max_steps,
                traced[own],
                scratch,
                part,
            )
        first, count = own.stop, paced(count, time.perf_counter() - began)
    return result


@kernel
def _play_all(
    tables: Tables,
    q: np.ndarray,
    streams: np.ndarray,
    max_steps: int,
    traced: np.ndarray,
    scratch: np.ndarray,
    result: Games,
) -> None:
    games, paths = result.returns.shape[1], 0
    for run in range(len(q)):
        total, cut_off, by_chance, cuts = 0.0, False, True, 0
        for game in range(games):
            if by_chance:  # otherwise every game is the first again
                path = result.paths[paths : paths + (traced[run] and game == 0)]
                total, cut_off, chance = _play(
                    tables, q[run], streams[run], max_steps, scratch, path
                )
                by_chance = chance or game > 0
            result.returns[run, game] = total
            cuts += cut_off
        result.cut_off[run] = cuts / games
        paths += traced[run]


@piece
def _play(
    tables: Tables,
    q: np.ndarray,
    streams: np.ndarray,
    max_steps: int,
    scratch: np.ndarray,
    path: np.ndarray,
) -> tuple[float, bool, bool]:
    """One game: its return, whether it was cut off, and whether chance had a part in it."""
    states, actions = q.shape
    slots = len(tables.slots) // len(tables.certain)
    state = I(draw_start(tables.starts, streams, 1))
    total, step, look_at, by_chance = 0.0, 0, FIRST_LOOK, slots > 1 or len(tables.starts) > 1
    room = path.shape[1] if len(path) else 0
    if room:
        path[0, 0] = state
    while step < max_steps:
        if step == look_at:
            look_at *= 2
            period, reward = _loop_from(state, tables, q, step, scratch)
            if period:
                laps = (max_steps - step) // period
                total, step, room = total + laps * reward, step + laps * period, 0
                continue
        action, ties = best_action(q, state, draw(streams, 0)[1])
        u, coin = draw(streams, 1)
        at = U((state * actions + action) * slots + int(u * slots))
        side = U(coin >= tables.slots[at].threshold)
        total += tables.slots[at].reward[side]
        noise = tables.noise[at, side]
        if noise:
            total += noise * normal(streams, 1)
        by_chance |= (ties > 1) | (noise > 0)
        state, step = I(tables.slots[at].state[side]), step + 1
        if step < room:
            path[0, step] = tables.arrivals[at, side]
        if state == states:
            return total, False, by_chance
    return total, True, by_chance


@piece
def _loop_from(
    state: int, tables: Tables, q: np.ndarray, limit: int, scratch: np.ndarray
) -> tuple[int, float]:
    """(period, reward per period) if the game from here never ends and its rewards are foregone.

    That is so on a plain cycle, and in a trap where every step pays the same. Otherwise, or if
    more than `limit` states lie ahead, the period is 0.
    """
    states, actions = q.shape
    slots = len(tables.slots) // len(tables.certain)
    found, seen = scratch[0], scratch[1]
    found[0], seen[state], count, done = state, 1, 1, 0
    lowest, highest, lap, moves, comes_back, hopeless = np.inf, -np.inf, 0.0, 0, False, False
    while done < count and not hopeless:
        s, done = found[done], done + 1
        top, before = best(q, s), moves
        for at in range(s * actions * slots, (s + 1) * actions * slots):
            if q[s, at // slots % actions] == top:
                slot = tables.slots[at]
                moves, lap = moves + 1, lap + slot.reward[0]
                for side in range(2):
                    ahead, reward = slot.state[side], slot.reward[side]
                    lowest, highest = min(lowest, reward), max(highest, reward)
                    comes_back |= ahead == state
                    hopeless |= ahead == states or tables.noise[at, side] > 0 or count > limit
                    if not hopeless and not seen[ahead]:
                        found[count], seen[ahead], count = ahead, 1, count + 1
        hopeless |= moves == before  # its values are NaN
    for k in range(count):
        seen[found[k]] = 0
    if not hopeless and lowest == highest:
        return 1, lowest
    return (count if not hopeless and comes_back and moves == count else 0), lap
