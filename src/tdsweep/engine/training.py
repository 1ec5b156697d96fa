"""Train a batch of runs, and play their greedy games: the engine's two doors."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tdsweep.engine.calling import Watcher, watched
from tdsweep.engine.copies import Copies
from tdsweep.engine.deep_copies import copy_of
from tdsweep.engine.games import Games, ModelPlayer, Player, ProxyPlayer, play_each
from tdsweep.engine.lanes import FEWEST_RUNS, LANES, lane_for, train_in_lanes
from tdsweep.engine.layout import LATER, Flat, Numbers
from tdsweep.engine.loop import train_each
from tdsweep.engine.meters import Meter
from tdsweep.engine.proxies import TaskProxy
from tdsweep.engine.recorder import Curves, Recorder
from tdsweep.engine.run import Run
from tdsweep.engine.samplers import sampler
from tdsweep.engine.watching import Log, means
from tdsweep.numerics import compiling
from tdsweep.tasks.model import Model
from tdsweep.tasks.task import Task

__all__ = ["FEWEST_RUNS", "FULL_BATCH", "play", "player_for", "train"]

LONGEST_PATH = 20_000
FULL_BATCH = LANES  # with fewer runs, some lanes idle


class Trained(NamedTuple):
    """Its curves are the recorder's, the meter's and the logs, in that order."""

    padded: np.ndarray  # `q` with the lanes' row for termination, so that games need no copy
    tallies: dict[str, np.ndarray]  # [run], for each of the recorder's and the meter's floats
    totals: np.ndarray  # [run, curve]: its sum over the clock
    curves: np.ndarray  # [run, point, curve]: its sum within each point
    logs: np.ndarray  # [whole run or last tenth, run, log]: its mean
    tasks: list[tuple[slice, Copies, str]]  # where each run's own instance is

    @property
    def q(self) -> np.ndarray:
        return self.padded[:, :-1]


class _LanesFailed(Exception):
    """Only the plain loop can tell whether that was in a step which counts."""


def train(
    runs: Sequence[Run],
    counts: Sequence[int],
    streams: np.ndarray,
    recorder: Recorder,
    watch: Watcher | None = lambda share: None,
    as_python: bool = False,
) -> Trained:
    """Train `counts` copies of each of `runs`, which have one task and one budget.

    If that takes long, only the first of them are trained. With no `watch`, it is only compiled.
    """
    as_python = as_python or compiling.IS_OFF
    in_lanes = len(streams) >= FEWEST_RUNS and not as_python
    while True:
        known = repr(LATER)
        try:
            return _train(runs, counts, streams, recorder, watch, as_python, in_lanes)
        except _LanesFailed:
            in_lanes = False
        except compiling.Uncompilable:
            if repr(LATER) == known:  # otherwise an attribute has been widened
                raise


def _train(
    runs: Sequence[Run],
    counts: Sequence[int],
    streams: np.ndarray,
    recorder: Recorder,
    watch: Watcher | None,
    as_python: bool,
    in_lanes: bool,
) -> Trained:
    agent, log, meter, size = runs[0].agent, runs[0].watch, runs[0].meter, len(streams)
    q, notes = np.zeros((size, agent.states + 1, agent.actions)), _room(recorder, size)
    logs = _room(log, size, "tallies", "latest") if isinstance(log, Log) else {}
    metered = _room(meter, size) if isinstance(meter, Meter) else {}
    recorders, tasks = Copies([(recorder, Flat(recorder))], [size], notes, as_python), []

    def progress() -> float:
        return recorders.column("now").mean() / recorder.end

    for own, group, sizes in _alike([_flat(run, in_lanes) for run in runs], counts):
        path = "" if isinstance(group[0][0], Run) else "run."  # from a lane to its run
        placed = {f"watch.{name}": array[own] for name, array in logs.items()}
        placed |= {f"meter.{name}": array[own] for name, array in metered.items()}
        copies = Copies(group, sizes, placed | {f"{path}agent.q": q[own, :-1]}, as_python)
        arguments = copies.items, recorders.rows(own), streams[own]
        if path:
            done = own.start + _in_lanes((*arguments, q[own].reshape(-1)), watch, progress)
        else:
            done = own.start + watched(train_each, arguments, as_python, watch, progress)
        tasks.append((slice(own.start, done), copies, f"{path}task"))
        if done < own.stop:
            break

    tallies = _tallies(recorders, meter, [copies for _, copies, _ in tasks])
    tallies = {name: values[:done] for name, values in tallies.items()}
    if others := [one for one in (metered, logs) if one]:
        notes = {n: np.concatenate([one[n] for one in (notes, *others)], axis=2) for n in notes}
    logged = means(logs["tallies"], logs["latest"])[:, :done] if logs else np.zeros((2, done, 0))
    return Trained(
        q[:done], tallies, notes["sums"][:done, 0], notes["curves"][:done], logged, tasks
    )


def _room(owner: Curves, runs: int, *more: str) -> dict[str, np.ndarray]:
    """Arrays [run, ...] for its copies to write into."""
    arrays = {name: getattr(owner, name) for name in ("curves", "sums", *more)}
    return {name: np.zeros((runs, *one.shape), one.dtype) for name, one in arrays.items()}


def _alike(
    flats: Sequence[tuple[object, Flat]], counts: Sequence[int]
) -> Iterator[tuple[slice, Sequence[tuple[object, Flat]], Sequence[int]]]:
    """Neighbours that have one layout, and so one kernel: their runs, themselves, their counts."""
    first = 0
    for _, members in groupby(zip(flats, counts, strict=True), key=lambda one: one[0][1].layout):
        group, sizes = zip(*members, strict=True)
        yield slice(first, first := first + sum(sizes)), group, sizes


def _in_lanes(arguments: tuple, watch: Watcher | None, progress: Callable[[], float]) -> int:
    try:
        return watched(train_in_lanes, arguments, False, watch, progress)
    except Exception as error:
        if hasattr(error, "place") and not isinstance(error, compiling.Uncompilable):
            raise _LanesFailed from None
        raise


def _tallies(recorders: Copies, meter: object, runs: Sequence[Copies]) -> dict[str, np.ndarray]:
    floats = (name for name, _, kind in recorders.layout.members if kind == Numbers("d"))
    tallies = {name: recorders.column(name) for name in floats}
    for name, value in vars(meter).items():
        if name not in tallies and isinstance(value, float | tuple):
            tallies[name] = np.concatenate([own.column(f"meter.{name}") for own in runs])
    return tallies


def _flat(run: Run, in_lanes: bool) -> tuple[object, Flat]:
    if in_lanes and (lane := lane_for(run)) and not (flat := Flat(lane)).counted:
        return lane, flat
    return run, Flat(run)


def player_for(task: Task, model: Model | None, max_steps: int) -> Player:
    if model:
        return ModelPlayer(sampler(model, True), max_steps, model.is_deterministic)
    if isinstance(task, TaskProxy):
        return ProxyPlayer(TaskProxy(copy(task.channel), task._reveals), max_steps)
    return Player(copy_of(task), max_steps)


def play(
    player: Player,
    q: np.ndarray,
    streams: np.ndarray,
    games: int,
    traced: np.ndarray | None = None,
    tasks: Sequence[tuple[slice, Copies, str]] = (),
    watch: Watcher = lambda share: None,
    as_python: bool = False,
    states: int | None = None,
) -> Games:
    """Play each run's table q[run]: on the instance that it was trained on, if those are given.

    `traced` marks the runs whose first path is wanted. Rows beyond `states` are padding.
    """
    traced = np.zeros(len(q), bool) if traced is None else traced
    paths = np.full((traced.sum() + 1, min(player.max_steps, LONGEST_PATH) + 1), -1, np.int32)
    result = Games(np.empty((len(q), games)), np.zeros(len(q)), paths)
    is_modelled, as_python = isinstance(player, ModelPlayer), as_python or compiling.IS_OFF
    player.is_new = not (tasks or is_modelled)
    players = Copies([(player, Flat(player))], [len(q)], {}, as_python)
    for own, copies, path in () if is_modelled else tasks:
        players.take_over(own, "task", copies, path)
    tables = np.ascontiguousarray(q), states or q.shape[1]
    arguments = players.items, *tables, streams, traced, result
    watched(play_each, arguments, as_python, watch, lambda: 1.0)
    return result._replace(paths=paths[:-1])
