"""Run jobs on joblib, and save each setting as soon as its last run is in."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import joblib

from tdsweep.errors import UserError, need
from tdsweep.store.entries import Arrays, write_entry
from tdsweep.sweep.batches import Group, batches, group
from tdsweep.sweep.jobs import Job
from tdsweep.sweep.limits import run_bytes, usable_memory
from tdsweep.sweep.results import Collector
from tdsweep.sweep.setting import Setting
from tdsweep.sweep.work import Batch, Done, Failed, Stopped, compute

# Is told a step of progress, as a share of all the work, or None when compiling begins.
Advance = Callable[[float | None], None]
_NO_DASHBOARD = {  # Dask serves a health page even so, which must stay on this machine
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


class Outcome(NamedTuple):
    setting: Setting
    result: Arrays | str  # a traceback, if it failed


@dataclass(frozen=True)
class Runner:
    n_jobs: int = -1
    backend: str = "local"
    address: str | None = None

    @property
    def workers(self) -> int:
        return max(joblib.cpu_count() + 1 + self.n_jobs, 1) if self.n_jobs < 0 else self.n_jobs

    def run(
        self, jobs: Sequence[Job], parent: Path, advance: Advance = lambda share: None
    ) -> Iterator[Outcome]:
        """Yields each setting once its folder is under `parent`. Close it to stop early."""
        open_: dict[int, Collector] = {}
        failed: set[int] = set()
        with closing(self._parts(jobs, advance)) as parts:
            for work, done in parts:
                number = done.part.job
                result: Arrays | str | None = None
                if number in failed:
                    continue
                if isinstance(done, Failed):
                    failed.add(number)
                    open_.pop(number, None)
                    result = done.traceback
                else:
                    if number not in open_:
                        open_[number] = Collector(jobs[number], work)
                    if open_[number].add(done):
                        result = open_.pop(number).arrays()
                if result is not None:
                    setting = jobs[number].setting
                    write_entry(parent, setting.label, setting.config, result)
                    yield Outcome(setting, result)

    def _parts(self, jobs: Sequence[Job], advance: Advance) -> Any:
        with self._cluster() as (backend, workers):
            groups = group(jobs, workers)
            total = sum(group.runs * group.cost for group in groups)
            for stepped in (False, True):
                if chosen := [group for group in groups if group.stepped == stepped]:
                    # Kernels release the GIL, so threads serve; Python environments need processes.
                    yield from _dispatch(
                        jobs,
                        chosen,
                        backend or ("loky" if stepped else "threading"),
                        workers if backend else min(workers, _fitting(jobs, chosen)),
                        lambda cost: advance(cost and cost / total),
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
        with client:
            yield "dask", max(sum(client.nthreads().values()), 2)


def _fitting(jobs: Sequence[Job], groups: Sequence[Group]) -> int:
    """How many of the largest runs memory holds at once."""
    largest = max(run_bytes([jobs[number] for number in group.jobs]) for group in groups)
    return max(usable_memory() // largest, 1)


def _dispatch(
    jobs: Sequence[Job], groups: Sequence[Group], backend: str, workers: int, advance: Advance
) -> Iterator[tuple[Any, Done | Failed]]:
    here, stop = backend == "threading" or workers == 1, Event()
    sent: dict[int, Batch] = {}

    def calls() -> Iterator[Any]:
        for number, batch in enumerate(batches(jobs, groups, workers)):
            sent[number] = batch
            watcher = _Watcher(batch.cost, advance, stop) if here else None
            yield joblib.delayed(_work)(number, batch, watcher)

    with joblib.parallel_config(backend, max_nbytes=None):
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    results = parallel(calls())
    try:
        for number, parts in results:
            batch = sent.pop(number)
            if not here:
                advance(batch.cost)
            for part in parts:
                yield batch.work, part
    finally:
        stop.set()
        with warnings.catch_warnings(action="ignore"):  # that some batches were left undone
            results.close()


class _Watcher:
    def __init__(self, cost: float, advance: Advance, stop: Event) -> None:
        self.cost, self.advance, self.stop, self.share = cost, advance, stop, 0.0

    def __call__(self, share: float | None) -> None:
        if self.stop.is_set():
            raise Stopped
        self.advance(None if share is None else self.cost * (share - self.share))
        self.share = self.share if share is None else share


def _work(number: int, batch: Batch, watcher: _Watcher | None) -> tuple[int, list[Done | Failed]]:
    if watcher is None:
        return number, compute(batch)
    try:
        parts = compute(batch, watcher)
        watcher(1.0)
    except Stopped:
        return number, []
    return number, parts
