"""Run jobs on joblib. A setting is saved when its last run is in, and in checkpoints before."""

import itertools
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import joblib

from tdsweep.common.errors import UserError, need
from tdsweep.engine.calling import Watcher
from tdsweep.runner.batches import Group, batches, group, rest_of
from tdsweep.runner.chunks import ChunkResult
from tdsweep.runner.collector import Collector
from tdsweep.runner.limits import run_bytes, usable_memory
from tdsweep.runner.progress import Advance, Progress
from tdsweep.runner.todo import Todo
from tdsweep.runner.work import Batch, Stopped, compute
from tdsweep.runner.workloads import Workload, workload
from tdsweep.store.entries import Arrays, write_entry

Results = Generator[tuple[Workload, int, ChunkResult | str], None, None]  # with the job's number
Outcomes = Generator[tuple[Todo, Arrays | str], None, None]  # the text says why it failed
Executor = Callable[[Sequence[Todo], Advance], Outcomes]  # trains, saves and yields each
SECONDS_PER_CHECKPOINT = 5.0
BATCHES_AHEAD = 6  # for each worker; joblib itself queues up to 3
_NO_DASHBOARD = {  # Dask serves a health page even so, which must stay on this machine
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@dataclass(frozen=True)
class Runner:
    n_jobs: int = -1
    backend: str = "local"
    address: str | None = None

    @property
    def workers(self) -> int:
        return max(joblib.cpu_count() + 1 + self.n_jobs, 1) if self.n_jobs < 0 else self.n_jobs

    def run(self, todos: Sequence[Todo], advance: Advance = lambda share: None) -> Outcomes:
        """Yields each setting once it is saved. Close it to stop early.

        `advance` is told each step of progress as a share of all the work.
        """
        for todo in (todo for todo in todos if not todo.gaps):  # its checkpoints hold every run
            yield todo, Collector(todo, workload(todo.job)).save()
        open_: dict[int, Collector] = {}
        failed, due = set(), time.monotonic() + SECONDS_PER_CHECKPOINT
        with closing(self._results(todos, advance)) as results:
            for work, number, result in (one for one in results if one[1] not in failed):
                todo = todos[number]
                if isinstance(result, str):
                    failed.add(number)
                    open_.pop(number, None)
                    write_entry(todo.path, todo.job.config, result)
                    yield todo, result
                    continue
                if number not in open_:
                    open_[number] = Collector(todo, work)
                open_[number].add(result)
                if open_[number].is_whole:
                    yield todo, open_.pop(number).save()
                if time.monotonic() >= due:
                    for collector in open_.values():
                        collector.checkpoint()
                    due = time.monotonic() + SECONDS_PER_CHECKPOINT

    def _results(self, todos: Sequence[Todo], advance: Advance) -> Results:
        with self._cluster() as (backend, workers):
            groups = group(todos, workers)
            total = sum(group.runs * group.cost for group in groups)
            for as_python in (False, True):
                if chosen := [group for group in groups if group.as_python == as_python]:
                    # Kernels release the GIL, so threads serve; Python environments need processes.
                    yield from _dispatch(
                        todos,
                        chosen,
                        backend or ("loky" if as_python else "threading"),
                        workers if backend else min(workers, _fitting(todos, chosen)),
                        Progress(lambda cost: advance(cost and cost / total)),
                    )

    @contextmanager
    def _cluster(self) -> Iterator[tuple[str | None, int]]:
        if self.backend == "local":
            yield None, self.workers
            return
        distributed = need("distributed", extra="dask", purpose="backend=dask")
        own = {"n_workers": self.workers, "threads_per_worker": 1, "host": "127.0.0.1"}
        try:
            client = (
                distributed.Client(self.address, timeout=10)
                if self.address
                else distributed.Client(**own, **_NO_DASHBOARD)
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"backend.address={self.address}: no Dask scheduler answers ({error})."
                " Give the address that `dask scheduler` printed."
            ) from None
        patience = 0.5  # seconds, so that Ctrl-C does not wait for busy workers
        try:
            yield "dask", max(sum(client.nthreads().values()), 2)
            patience = 30
        finally:
            with suppress(TimeoutError):
                client.close(timeout=patience)


def _fitting(todos: Sequence[Todo], groups: Sequence[Group]) -> int:
    """How many of the largest runs memory holds at once."""
    largest = max(run_bytes([todos[number].job for number in group.jobs]) for group in groups)
    return max(usable_memory() // largest, 1)


def _dispatch(
    todos: Sequence[Todo], groups: Sequence[Group], backend: str, workers: int, progress: Progress
) -> Results:
    waiting, numbers = batches(todos, groups, workers), itertools.count()
    again, sent = deque[Batch](), dict[int, Batch]()

    def next_batch() -> Batch | None:
        return again.popleft() if again else next(waiting, None)

    def calls(batch: Batch | None) -> Iterator[Any]:
        """Ends early once saving lags behind, because joblib would hoard the results."""
        while batch:
            sent[number := next(numbers)] = batch
            progress.begin(number, batch.cost * batch.runs)
            yield joblib.delayed(_work)(number, batch, watcher(number))
            batch = next_batch() if len(sent) < BATCHES_AHEAD * workers else None

    with joblib.parallel_config(backend, max_nbytes=None):
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    with progress.watchers(backend) as watcher:
        for first in iter(next_batch, None):
            results = parallel(calls(first))
            try:
                for number, done in results:
                    work, chunks, _ = batch = sent[number]
                    pairs = list(zip(chunks, done, strict=True))
                    counts = [
                        len(result.runs if isinstance(result, ChunkResult) else one.runs)
                        if result
                        else 0
                        for one, result in pairs
                    ]
                    progress.end(number, sum(counts) / batch.runs)
                    again.extend(rest_of(batch, counts) if any(counts) else ())
                    yield from ((work, one.number, result) for one, result in pairs if result)
                    del sent[number]  # only now is it saved
            finally:
                with warnings.catch_warnings(action="ignore"):  # that batches were left undone
                    results.close()


def _work(number: int, batch: Batch, watch: Watcher) -> tuple[int, list[ChunkResult | str | None]]:
    try:
        return number, compute(batch, watch)
    except Stopped:
        return number, [None] * len(batch.chunks)
