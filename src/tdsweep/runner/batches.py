"""Cut the runs of many settings into batches that fill the lanes and the cores."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tdsweep.engine.training import FULL_BATCH
from tdsweep.runner.batch_keys import batch_key
from tdsweep.runner.chunks import Chunk
from tdsweep.runner.limits import batch_memory, run_bytes
from tdsweep.runner.todo import Todo
from tdsweep.runner.work import Batch
from tdsweep.runner.workloads import Workload, workload

STEPS_PER_EPISODE = 30  # a guess, which only sizes batches and paces the progress bar
STEPS_PER_BATCH = 30_000_000  # little is lost with it, and setting it up costs nothing beside it
MOST_RUNS = 4096
PYTHON_RUNS = 16
PYTHON_SLOWNESS = 3000


class Group(NamedTuple):
    """The jobs of one workload."""

    jobs: list[int]
    runs: int
    cost: float  # of one run
    as_python: bool
    size: int  # the most runs in a batch


def group(todos: Sequence[Todo], workers: int) -> list[Group]:
    """Long runs come first, so that short ones fill the gaps at the end."""
    jobs, members = [todo.job for todo in todos], defaultdict(list)
    for number, job in enumerate(jobs):
        if todos[number].gaps:
            members[batch_key(job)].append(number)
    groups = []
    for key, numbers in members.items():
        work = workload(jobs[numbers[0]])
        steps = key.steps or (key.episodes or 0) * min(STEPS_PER_EPISODE, work.task.max_steps)
        as_python = work.runs_as_python
        size = (
            PYTHON_RUNS if as_python else min(max(STEPS_PER_BATCH // steps, FULL_BATCH), MOST_RUNS)
        )
        fitting = batch_memory(workers) // run_bytes([jobs[number] for number in numbers])
        runs = sum(todos[number].runs for number in numbers)
        cost = steps * (PYTHON_SLOWNESS if as_python else 1)
        groups.append(Group(numbers, runs, cost, as_python, max(min(size, fitting), 1)))
    return sorted(groups, key=lambda group: -group.cost)


def batches(todos: Sequence[Todo], groups: Sequence[Group], workers: int) -> Iterator[Batch]:
    total = sum(group.runs * group.cost for group in groups)
    for group in groups:
        fair_share = math.ceil(workers * group.runs * group.cost / total - 0.01)
        count = min(max(-(-group.runs // group.size), fair_share), group.runs)
        even = -(-count // workers) * workers
        if group.as_python or group.runs >= even * FULL_BATCH // 2:  # emptier lanes would cost more
            count = min(even, group.runs)
        chunks = (Chunk(k, todos[k].job, gap) for k in group.jobs for gap in todos[k].gaps)
        work = workload(todos[group.jobs[0]].job)
        yield from _cut(work, chunks, group.cost, -(-group.runs // count))


def rest_of(batch: Batch, trained: Sequence[int]) -> list[Batch]:
    """The runs that a batch had no time for, given how many of each chunk it dealt with."""
    pairs, done = zip(batch.chunks, trained, strict=True), sum(trained)
    chunks = (one._replace(runs=one.runs[count:]) for one, count in pairs)
    return list(_cut(batch.work, chunks, batch.cost, max(done // 2, min(done, FULL_BATCH))))


def _cut(work: Workload, chunks: Iterable[Chunk], cost: float, size: int) -> Iterator[Batch]:
    filling: list[Chunk] = []
    room = size
    for number, job, runs in chunks:
        while runs:
            filling.append(Chunk(number, job, runs[:room]))
            runs, room = runs[room:], room - len(runs[:room])
            if room == 0:
                yield Batch(work, filling, cost)
                filling, room = [], size
    if filling:
        yield Batch(work, filling, cost)
