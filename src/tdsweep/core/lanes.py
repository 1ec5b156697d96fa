"""The state of the runs that advance together.

One run is a chain of loads that wait for each other, so the loop advances LANES runs at once. Their
state is a single record with an array per field. That shows the compiler that no two fields
overlap, which it must know to vectorise. Every number has 8 bytes, so a lane moves as a column.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tdsweep.core.jit import Record, piece
from tdsweep.core.schedules import Schedule
from tdsweep.core.task import Task

LANES = 48  # below 64, so that a mask of lanes is one integer

# What the loop keeps for each lane. A pair is state × actions + action.
_WORKING: dict[str, Any] = {
    "state": 0,
    "pair": 0,  # the step in progress
    "reward": 0.0,
    "value": 0.0,  # Q of `pair`
    "learnt": 0,  # `origin` (where the run's table begins) + the pair before ...
    "learnt_value": 0.0,  # ... and its new Q, still to be written
    "u": 0.0,  # the uniform numbers for the next choice
    "v": 0.0,
    "alpha_now": 0.0,  # for schedules that move within an episode
    "epsilon_now": 0.0,
    "pair_visits": 1.0,
    "state_visits": 1.0,
    "log_pair_visits": 0.0,
    "log_state_visits": 0.0,
    "total": 0.0,  # of the episode in progress
    "length": 0.0,
    "cutoff": 0.0,
    "first_action": 0,
    "clock": 0.0,  # the budget used before this episode
}


class Lanes(NamedTuple):
    record: Record  # [1]: the fields by name, with the lane as their last index
    words: np.ndarray  # [word, lane]: the same memory
    waiting: np.ndarray  # [word, run]: the words with which each run starts
    rows: Record  # [1]: `values`, Q of each lane's state; apart, or nothing vectorises
    status: Record  # [1]: lanes in use, runs started, and a bit for each lane whose episode is over


def make_lanes(runs: int, actions: int, starting: Mapping[str, np.ndarray]) -> Lanes:
    """Lanes that hold the first runs. `starting` has further fields, each as [run, ...]."""
    values = {name: np.full(runs, value) for name, value in _WORKING.items()} | dict(starting)
    layout = [(name, v.dtype, (*v.shape[1:], LANES)) for name, v in values.items()]
    waiting = np.ascontiguousarray(
        np.concatenate([v.reshape(runs, -1).view(np.uint64) for v in values.values()], axis=1).T
    )
    record = _aligned(np.dtype(layout))
    words = record.view(np.uint64, np.ndarray).reshape(-1, LANES)
    words[:] = waiting[:, np.arange(LANES) % runs]  # idle lanes compute too, so give them sense
    status = _aligned(np.dtype([("width", "i8"), ("started", "i8"), ("ended", "i8")]))
    width = min(runs, LANES)
    status[0] = width, width, (1 << width) - 1
    rows = _aligned(np.dtype([("values", "f8", (actions, LANES))]))
    return Lanes(record, words, waiting, rows, status)


def one_lane(task: Task, world_stream: np.ndarray) -> Record:
    """A lane 0 on which a task's pieces can be called as plain Python."""
    fields = {name: np.array([value]) for name, value in task.lane_fields.items()}
    fields |= {"end": np.array([task.states]), "world_stream": world_stream}
    return make_lanes(1, task.actions, fields).record[0]


def _aligned(layout: np.dtype) -> np.recarray:
    """One zeroed record on a cache line of its own, where vectors load fastest."""
    memory = np.zeros(layout.itemsize + 128, np.uint8)
    return memory[-memory.ctypes.data % 64 :][: layout.itemsize].view(layout, np.recarray)


@piece
def schedule_of(field: np.ndarray, i: int) -> Schedule:
    return Schedule(field[0, i], field[1, i], field[2, i], field[3, i], field[4, i])


@piece
def progress(lanes: Record, i: int, length: float) -> float:
    """The share of the budget that is used when the episode has this length."""
    return (lanes.clock[i] + lanes.tick[i] * length) * lanes.per_budget[i]


@piece
def copy_lane(words: np.ndarray, i: int, source: np.ndarray, j: int) -> None:
    for word in range(len(words)):
        words[word, i] = source[word, j]
