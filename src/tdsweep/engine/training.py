"""Train a batch of runs, and play their greedy games: the engine's two doors."""

from collections.abc import Sequence
from copy import copy, deepcopy
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from tdsweep.engine.calling import Watcher, watched
from tdsweep.engine.copies import Copies
from tdsweep.engine.games import Games, ModelPlayer, Player, ProxyPlayer, play_each
from tdsweep.engine.lanes import FEWEST_RUNS, LANES, lane_for, train_in_lanes
from tdsweep.engine.layout import LATER, Flat, Numbers
from tdsweep.engine.loop import train_each
from tdsweep.engine.meters import Meter
from tdsweep.engine.proxies import TaskProxy
from tdsweep.engine.recorder import Recorder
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
    q: np.ndarray  # [run, state, action]
    tallies: dict[str, np.ndarray]  # [run], for each of the recorder's and the meter's floats
    totals: (
        np.ndarray
    )  # [run, curve]: its sum over the clock. The recorder's, the meter's, the logs
    curves: np.ndarray  # [run, point, curve]: its sum within each point
    logs: np.ndarray  # [whole run or last tenth, run, log]: its mean
    tasks: list[tuple[slice, Copies, str]]  # where each run's own instance is
    padded: np.ndarray  # `q` with a further row, as it lies in memory: games then need no copy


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
    def room(part: object, *names: str) -> dict[str, np.ndarray]:
        arrays = {name: getattr(part, name) for name in names}
        return {name: np.zeros((len(streams), *a.shape), a.dtype) for name, a in arrays.items()}

    states, actions, log = runs[0].agent.states, runs[0].agent.actions, runs[0].watch
    q = np.zeros((len(streams), states + 1, actions))  # the lanes need a row for termination
    notes = room(recorder, "curves", "sums")
    logs = room(log, "curves", "sums", "tallies", "latest") if isinstance(log, Log) else {}
    meter = runs[0].meter
    metered = room(meter, "curves", "sums") if isinstance(meter, Meter) else {}
    recorders = Copies([(recorder, Flat(recorder))], [len(q)], notes, as_python)
    flats, first, tasks = [_flat(run, in_lanes) for run in runs], 0, []

    def progress() -> float:
        return recorders.column("now").mean() / recorder.end

    for _, alike in groupby(range(len(flats)), key=lambda k: flats[k][1].layout):
        members = list(alike)
        group, sizes = [flats[k] for k in members], [counts[k] for k in members]
        own, first = slice(first, first + sum(sizes)), first + sum(sizes)
        path = "" if isinstance(group[0][0], Run) else "run."
        placed = {f"watch.{name}": array[own] for name, array in logs.items()}
        placed |= {f"meter.{name}": array[own] for name, array in metered.items()}
        copies = Copies(group, sizes, placed | {f"{path}agent.q": q[own, :-1]}, as_python)
        arguments: tuple = copies.items, recorders.rows(own), streams[own]
        loop: Any = train_in_lanes if path else train_each
        try:
            arguments += (q[own].reshape(-1),) * bool(path)
            done = own.start + watched(loop, arguments, as_python, watch, progress)
        except Exception as error:
            if path and hasattr(error, "place") and not isinstance(error, compiling.Uncompilable):
                raise _LanesFailed from None
            raise
        tasks.append((slice(own.start, done), copies, f"{path}task"))
        if done < own.stop:
            break
    floats = (name for name, _, kind in recorders.layout.members if kind == Numbers("d"))
    tallies = {name: recorders.column(name)[:done] for name in floats}
    for name, value in vars(meter).items() if metered else ():
        if name not in tallies and isinstance(value, float | tuple):
            columns = [copies.column(f"meter.{name}") for _, copies, _ in tasks]
            tallies[name] = np.concatenate(columns)[:done]
    if others := [one for one in (metered, logs) if one]:
        notes = {n: np.concatenate([one[n] for one in (notes, *others)], axis=2) for n in notes}
    logged = means(logs["tallies"], logs["latest"])[:, :done] if logs else np.zeros((2, done, 0))
    totals, curves = notes["sums"][:done, 0], notes["curves"][:done]
    return Trained(q[:done, :-1], tallies, totals, curves, logged, tasks, q[:done])


def _flat(run: Run, in_lanes: bool) -> tuple[object, Flat]:
    if in_lanes and (lane := lane_for(run)) and not (flat := Flat(lane)).counted:
        return lane, flat
    return run, Flat(run)


def player_for(task: Task, model: Model | None, max_steps: int) -> Player:
    if model:
        return ModelPlayer(sampler(model, True), max_steps, model.is_deterministic)
    if isinstance(task, TaskProxy):
        return ProxyPlayer(TaskProxy(copy(task.channel), task._reveals), max_steps)
    return Player(deepcopy(task), max_steps)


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
    arguments = (
        players.items,
        np.ascontiguousarray(q),
        states or q.shape[1],
        streams,
        traced,
        result,
    )
    watched(play_each, arguments, as_python, watch, lambda: 1.0)
    return result._replace(paths=paths[:-1])
