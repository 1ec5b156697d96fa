"""Train a batch of runs: lay out their memory, and drive the loop in short calls."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tdsweep.core.agent import VISIT, Algorithm, Memory, Size
from tdsweep.core.jit import bind
from tdsweep.core.lanes import LANES, Lanes, make_lanes
from tdsweep.core.loop import Minds, Recipe, assemble
from tdsweep.core.policies import POLICIES, UNAVAILABLE, among_available
from tdsweep.core.schedules import RATES, Rate, Schedule, by_visits
from tdsweep.core.streams import Purpose, start_streams
from tdsweep.core.tally import CURVES, PLAIN_CURVES, PROBE, RULES, TALLY, Books
from tdsweep.core.task import Task

SECONDS_PER_CALL = 0.05  # so that progress moves and Ctrl-C answers

# Is told the share of the batch that is done, or None while compiling. It may raise to stop.
Watcher = Callable[[float | None], None]


class Method(NamedTuple):
    """The code that learns, which the runs of a batch share."""

    algorithm: Algorithm
    choose_first: bool
    policy: str = "epsilon_greedy"
    alpha: Rate = RATES["constant"]
    epsilon: Rate = RATES["constant"]


class Tuning(NamedTuple):
    """The numbers that may differ between the runs of a batch."""

    alpha: Schedule
    epsilon: Schedule
    gamma: float = 1.0
    temperature: float = 1.0
    q_init: float = 0.0
    parameters: tuple[float, ...] = ()
    seed: int = 0
    fresh: bool = False


class Runs:
    """The runs of a batch, from tunings and the run indices that each is to get."""

    def __init__(self, parts: Sequence[tuple[Tuning, range]]) -> None:
        self.parts = parts
        self.sizes = [len(indices) for _, indices in parts]
        self.index = np.concatenate([np.arange(r.start, r.stop) for _, r in parts])

    def __len__(self) -> int:
        return len(self.index)

    def each(self, name: str, kind: type = float) -> np.ndarray:
        values: np.ndarray = np.array([getattr(tuning, name) for tuning, _ in self.parts], kind)
        return values.repeat(self.sizes, axis=0)

    def streams(self, purpose: Purpose) -> np.ndarray:
        return start_streams(self.each("seed", int), self.index, self.each("fresh", int), purpose)


@dataclass(frozen=True)
class Course:
    """How long the runs last, and what is noted of them."""

    budget: int
    by_steps: bool
    max_steps: int
    points: int  # of the curves, at most
    optimum: float = math.inf
    probed: bool = False
    start_action: int = 0
    probes: np.ndarray = field(default_factory=lambda: np.zeros(0, PROBE))

    @property
    def edges(self) -> np.ndarray:
        return np.append(np.arange(0, self.budget, -(-self.budget // self.points)), self.budget)


class Trained(NamedTuple):
    q: np.ndarray  # [run, state, action]
    tallies: np.ndarray  # [run] of TALLY
    curves: np.ndarray  # [run, point, curve]: weighted sums


def memory_needed(method: Method, task: Task, tunings: Sequence[Tuning]) -> Memory:
    size = Size(task.states, task.actions, task.max_steps)
    needs = [method.algorithm.memory(size, *tuning.parameters) for tuning in tunings]
    return Memory(max(n.tables for n in needs), max(n.visits for n in needs), needs[0].notes)


def bytes_per_run(method: Method, task: Task, memory: Memory, points: int) -> int:
    tables = 1 + memory.tables + 2 * (by_visits in (method.alpha, method.epsilon))
    per_state = 8 * tables * task.actions + (memory.notes.itemsize if memory.notes else 0)
    return (task.states + 1) * per_state + 4 * len(CURVES) * points + 2000


def train(
    method: Method,
    task: Task,
    course: Course,
    runs: Runs,
    watch: Watcher = lambda share: None,
    greedy_on: np.ndarray | None = None,
) -> Trained:
    """Train every run. With `greedy_on`, start from those tables, on the evaluation streams."""
    minds, books = _minds(method, task, runs), _books(course, len(runs))
    q = minds.q_by_run[:, :-1]
    if greedy_on is not None:
        q[:] = greedy_on
    lanes = _lanes(task, course, runs, evaluating=greedy_on is not None)
    algorithm, policy = method.algorithm, POLICIES[method.policy]
    if task.unavailable is not None:
        policy = among_available(policy)
    recipe = Recipe(
        target=algorithm.target,
        learn=algorithm.learn,
        has_parameters=bool(algorithm.parameters),
        choose_first=method.choose_first,
        policy=policy,
        alpha=method.alpha,
        epsilon=method.epsilon,
        dynamics=task.dynamics,
        probed=course.probed,
    )
    loop = assemble(recipe, repr((lanes.record.dtype, lanes.rows.dtype, minds.notes.dtype)))
    watch(None)

    def report() -> None:
        status, clocks = lanes.status[0], lanes.record[0].clock
        watch(
            (status.started - status.width + clocks[: status.width].sum() / course.budget)
            / len(runs)
        )

    with np.errstate(all="ignore"):  # uncompiled, NumPy would warn of the streams wrapping around
        if task.outside is None:
            _drive(bind(loop, lanes, task.world, minds, books), lanes, report)
        else:
            with closing(task.outside(lanes)) as outside:
                one_round, width = (
                    bind(loop, lanes, outside.world, minds, books),
                    lanes.status.width,
                )

                def take_rounds(rounds: int) -> None:
                    while rounds and width[0]:
                        outside.step()
                        one_round(1)
                        rounds -= 1

                _drive(take_rounds, lanes, report)
    return Trained(q, books.tallies.view(np.ndarray), books.curves)


def _drive(take_rounds: Callable[[int], None], lanes: Lanes, report: Callable[[], None]) -> None:
    rounds = 64
    while lanes.status[0].width:
        report()
        began = time.perf_counter()
        take_rounds(rounds)
        seconds = time.perf_counter() - began
        rounds = max(1, int(rounds * SECONDS_PER_CALL / max(seconds, SECONDS_PER_CALL / 32)))


def _lanes(task: Task, course: Course, runs: Runs, evaluating: bool) -> Lanes:
    count = len(runs)
    base = np.arange(count) * (task.states + 1) * task.actions
    shared = {
        "end": task.states,
        "tick": float(course.by_steps),
        "per_budget": 1 / course.budget,
        **task.lane_fields,
    }
    fields = {
        "run": np.arange(count),
        "slot": np.arange(count) % LANES,
        "origin": base,
        "learnt": base + task.states * task.actions,
        "action_stream": runs.streams(Purpose.GREEDY_ACTIONS if evaluating else Purpose.ACTIONS),
        "world_stream": runs.streams(Purpose.GREEDY_WORLD if evaluating else Purpose.WORLD),
        **{name: runs.each(name) for name in ("gamma", "temperature", "alpha", "epsilon")},
        **{name: np.repeat([value], count, axis=0) for name, value in shared.items()},
    }
    if runs.parts[0][0].parameters:
        fields["parameters"] = runs.each("parameters")
    return make_lanes(count, task.actions, fields)


def _minds(method: Method, task: Task, runs: Runs) -> Minds:
    count, shape = len(runs), (task.states + 1, task.actions)
    memory = memory_needed(method, task, [tuning for tuning, _ in runs.parts])
    q, tables = np.empty((count, *shape)), np.empty((count, memory.tables, *shape))
    q.T[:] = tables.T[:] = runs.each("q_init")
    if task.unavailable is not None:
        q[:, :-1][:, task.unavailable] = tables[:, :, :-1][:, :, task.unavailable] = UNAVAILABLE
    return Minds(
        q=q.reshape(-1),
        counts=np.zeros((2, q.size if by_visits in (method.alpha, method.epsilon) else 0)),
        tables=tables,
        notes=np.zeros((count, task.states if memory.notes else 0), memory.notes or VISIT).view(
            np.recarray
        ),
        visits=np.zeros((min(count, LANES), memory.visits), VISIT).view(np.recarray),
        used=np.zeros((count, 1), np.int64),
        streams=runs.streams(Purpose.LEARNER).reshape(-1, 1),
        q_by_run=q,
        q_by_pair=q.reshape(count, -1),
    )


def _books(course: Course, runs: int) -> Books:
    edges = course.edges
    tallies, rules = np.zeros(runs, TALLY), np.zeros(1, RULES)
    tallies["edge"] = edges[1]
    rules[0] = (
        course.budget,
        course.budget - max(course.budget // 10, 1),
        edges[1],
        course.optimum - 1e-9 * abs(course.optimum) if course.optimum < math.inf else math.inf,
        *(course.max_steps, course.start_action, course.by_steps),
    )
    shape = runs, len(edges) - 1, len(CURVES) if course.probed else PLAIN_CURVES
    records = (array.view(np.recarray) for array in (tallies, rules, course.probes))
    return Books(next(records), np.empty(shape, np.float32), *records)
