"""One run is a chain of loads that wait for each other, so this loop advances many together.

A round takes every lane one step further, in passes that are either scalar or vectorised. A vector
pass takes as long as its longest chain of operations, which is why there are several.
"""

from typing import Any

import numpy as np

from tdsweep.engine.access import item, local, put_back
from tdsweep.engine.lanes.memory import (
    LANES,
    attempt,
    lane,
    lanes_for,
    load_row,
    lowest_bit,
    rows_for,
    store_row,
    write,
)
from tdsweep.engine.loop import NOW, SOON
from tdsweep.numerics.maths import log


def train_in_lanes(
    runs: Any, recorders: Any, streams: np.ndarray, q: np.ndarray, stop: np.ndarray
) -> int:
    lanes, first = lanes_for(runs), local(runs, 0)
    actions, rows = first.actions, rows_for(first.actions)
    width = started = min(len(streams), LANES)
    for j in range(LANES):  # idle lanes compute too, so give them sense
        _load(lanes, j, runs, j % width)
    for j in range(width):
        _start(lane(lanes, j), j, streams)
    ended = (1 << width) - 1  # a bit for each lane that is between episodes
    failures = 0  # a sum, since the compiler would turn an `or` into a branch

    while width and not stop[NOW]:
        for j in range(width):  # apart, so that no fetch waits for a write
            write(q, lane(lanes, j).learnt, lane(lanes, j).learnt_value)
        for j in range(width):
            store_row(rows, j, actions, q, lane(lanes, j).move(q, 1 - ((ended >> j) & 1)))

        while ended:
            j = lowest_bit(ended)
            one, ended = lane(lanes, j), ended & (ended - 1)
            one.end_episode(item(recorders, one.index))
            if one.run.clock.is_up():
                put_back(runs, one.index, one)
            if one.run.clock.is_up() and started < len(streams) and not stop[SOON]:
                _load(lanes, j, runs, started)
                _start(one, started, streams)
                started += 1
            if not one.run.clock.is_up():
                one.begin_episode()
            else:  # the last lane fills the gap
                width -= 1
                for word in range(len(lanes)):
                    lanes[word, j] = lanes[word, width]
                ended ^= ((ended >> width) & 1) * (1 << width | 1 << j)
            store_row(rows, j, actions, q, one.origin + one.state * actions)

        whole_vectors = min((width + 7) & -8, LANES)
        for j in range(whole_vectors if first.run.agent._counts else 0):
            lane(lanes, j).log_pair_visits = log(lane(lanes, j).pair_visits)
        for j in range(whole_vectors if first.run.counts_states else 0):
            lane(lanes, j).log_state_visits = log(lane(lanes, j).state_visits)
        for j in range(whole_vectors):
            lane(lanes, j).run.draw_choice()
        for j in range(whole_vectors if first.alpha_moves else 0):
            failures += attempt(lane(lanes, j).set_alpha, ())[0]
        for j in range(whole_vectors if first.epsilon_moves else 0):
            failures += attempt(lane(lanes, j).set_epsilon, ())[0]
        for j in range(whole_vectors):
            given = load_row(rows, j, actions), item(recorders, 0).is_full
            error, over = attempt(lane(lanes, j).decide, given)
            failures, ended = failures + error, ended | (1 << j if over else 0)
        ended &= (1 << width) - 1
        live = ended ^ ((1 << width) - 1)
        for j in range(whole_vectors):
            failures += attempt(lane(lanes, j).advance, ((live >> j) & 1,))[0]
        if failures:
            raise RuntimeError("a call has failed, perhaps one whose result was to be discarded")
    return started


def _load(lanes: Any, j: int, runs: Any, index: int) -> None:
    for word in range(len(lanes)):
        lanes[word, j] = runs[index, word]


def _start(one: Any, index: int, streams: np.ndarray) -> None:
    one.index, one.origin = index, index * (one.end + 1) * one.actions
    one.learnt = one.origin + one.end * one.actions
    one.run.start(streams[index])
