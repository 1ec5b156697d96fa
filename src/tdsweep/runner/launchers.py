"""Run under Hydra's launcher and sweeper plugins, which share a disk with this process."""

import math
import pickle
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from tdsweep.common.errors import UserError
from tdsweep.common.sources import digest
from tdsweep.config import hydra_app
from tdsweep.config.request import Request
from tdsweep.config.setting import Execution, Job
from tdsweep.config.validation import Validator
from tdsweep.runner.preparing import prepared
from tdsweep.runner.progress import Advance
from tdsweep.runner.todo import Todo, survey
from tdsweep.runner.work import Stopped
from tdsweep.runner.workers import Executor, Outcomes, Runner
from tdsweep.runner.workloads import judge
from tdsweep.store.claim import LOGS
from tdsweep.store.entries import Arrays, list_entries
from tdsweep.store.folder import SETTINGS, Folder
from tdsweep.store.plans import Asked

SECONDS_PER_LOOK = 0.5
T = TypeVar("T")


def check_plugins(request: Request) -> None:
    if request.plugin("sweeper") and any(grid.zips for grid in request.grids):
        raise UserError(f"hydra/sweeper={request.plugin('sweeper')} cannot zip. Leave it out.")


def executor(request: Request, runner: Runner, execution: Execution) -> Executor:
    if request.plugin("launcher") and not request.plugin("sweeper"):
        return partial(_launch, request, runner, execution)
    return runner.run


@contextmanager
def _post(request: Request, logs: Path) -> Iterator[tuple[Path, Callable[[], None]]]:
    """A folder that the jobs can read, and a way to cancel them. A job stops once it is gone."""
    logs.mkdir(parents=True, exist_ok=True)
    slurm = "slurm" in (request.plugin("launcher") or "")
    with tempfile.TemporaryDirectory(dir=logs.resolve(), ignore_cleanup_errors=True) as post:
        cancel = partial(_cancel, Path(post), _submitted(logs) if slurm else None)
        try:
            yield Path(post), cancel
        except KeyboardInterrupt:
            cancel()
            raise


def _submitted(logs: Path) -> set[str]:
    return {file.parent.name for file in logs.glob("**/.submitit/*/*_submitted.pkl")}


def _cancel(post: Path, earlier: set[str] | None) -> None:
    """Slurm is also told, so that its queue does not keep the jobs that have yet to start."""
    shutil.rmtree(post, ignore_errors=True)
    if earlier is not None and (ids := _submitted(post.parent) - earlier):
        with suppress(OSError):
            subprocess.run(["scancel", *sorted(ids)], capture_output=True)


def _launch(
    request: Request, runner: Runner, execution: Execution, todos: Sequence[Todo], advance: Advance
) -> Outcomes:
    """Deal the settings out to the launcher's jobs, wait for those, and read what they saved."""
    jobs, section = [todo.job for todo in todos], todos[0].path.parent
    count, logs = min(execution.shards, len(jobs)), section.parent / LOGS
    with _post(request, logs) as (post, cancel), suppress(SystemExit):  # what is missing will tell
        for shard in range(count):
            (post / str(shard)).write_bytes(pickle.dumps(jobs[shard::count]))
        task = partial(_run_shard, post, section, runner, cancel if execution.fail_fast else None)
        shards = [*hydra_app.first_choices(request), f"+shard=range({count})"]
        hydra_app.multirun(request, shards, logs / section.name, task)
    errors = {e.identity: error for e in list_entries(section) if (error := e.error())}
    yield from ((todo, errors[todo.job.identity]) for todo in todos if todo.job.identity in errors)
    missing = 0
    for todo, arrays in survey([job for job in jobs if job.identity not in errors], section):
        missing += not arrays
        yield from [(todo, arrays)] if arrays else []
    if missing:
        raise UserError(
            f"the launcher's jobs ended with {missing:,} of {len(jobs):,} settings unfinished, as"
            f" when their time runs out. Their logs are under {logs}."
        )


def _train(
    jobs: Sequence[Job], section: Path, runner: Runner, post: Path, cancel: Callable | None = None
) -> Arrays | str:
    """Gives the last result. The work has a thread of its own, so that the signal with which a
    scheduler ends a job is not taken for an error of the setting in hand."""
    stop = Event()

    def advance(share: float | None) -> None:
        if stop.is_set():
            raise Stopped

    def work() -> Arrays | str:
        surveyed = list(survey(jobs, section))  # a job may have been requeued
        result: Arrays | str = surveyed[-1][1] or ""
        with closing(runner.run([todo for todo, saved in surveyed if not saved], advance)) as done:
            for _, result in done:
                if cancel and isinstance(result, str):
                    cancel()
                    break
        return result

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            while wait([future], SECONDS_PER_LOOK).not_done and post.exists():
                pass
        finally:
            stop.set()
    return "it was cancelled" if isinstance(future.exception(), Stopped) else future.result()


def _run_shard(
    post: Path, section: Path, runner: Runner, cancel: Callable | None, config: Any
) -> None:
    if post.exists():
        jobs = pickle.loads((post / str(config.shard)).read_bytes())
        _train(jobs, section, runner, post, cancel)


def run_other_sweeper(
    request: Request, planned: Sequence[Job], path: Path, n_jobs: int
) -> list[Asked]:
    """The sweeper composes each config, and a job runs that one setting. Gives them all."""
    validator = request.validator(planned)
    with _post(request, path / LOGS) as (post, _):
        for number, grid in enumerate(request.grids):
            task = partial(_run_one, path.resolve(), post, validator, grid.name, Runner(n_jobs))
            overrides = [hydra_app.for_hydra(axis, request.composer) for axis in grid.axes.values()]
            try:
                with hydra_app.optimising(
                    judge(next(j for j in planned if j.grid == grid.name))[1] > 0
                ):
                    hydra_app.multirun(request, overrides, path / LOGS / str(number), task)
            except SystemExit:
                raise UserError(f"the sweeper failed; its logs are under {path / LOGS}.") from None
        return [pickle.loads(file.read_bytes()) for file in sorted(post.iterdir())]


def _run_one(
    path: Path, post: Path, validator: Validator, grid: str | None, runner: Runner, config: Any
) -> float:
    """Returns the metric, for a sweeper that optimises."""
    raw, overrides = hydra_app.running_job(config, validator.classes)
    (job,) = prepared([validator.job(raw, overrides, ",".join(overrides), grid)])
    asked = pickle.dumps((job.identity, job.seeds, grid))
    (post / digest(asked)).write_bytes(asked)
    Folder(path).keep_files(job.files)
    if isinstance(result := _train([job], path / SETTINGS, runner, post), str):
        raise RuntimeError(f"{job.label} failed:\n{result}")
    name, better = judge(job)
    score = float(result[name][: job.seeds].mean())
    return (
        -better * math.inf if result["diverged"][: job.seeds].any() or math.isnan(score) else score
    )


def as_one_job(request: Request, logs: Path, work: Callable[[], T]) -> T:
    """Where Hydra would launch nothing, its callbacks and variables go around the whole sweep."""
    node, outcome = request.composer.node, Future[T]()
    is_launched = request.plugin("launcher") or request.plugin("sweeper")
    if is_launched or not (node["callbacks"] or node["job"]["env_set"]):
        return work()

    def task(config: Any) -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # which Hydra would show with its traceback
            outcome.set_exception(error)

    with suppress(SystemExit):
        hydra_app.multirun(request, hydra_app.first_choices(request), logs, task)
    if not outcome.done():
        raise UserError("hydra.callbacks: Hydra could not start them. Mend what it says above.")
    return outcome.result()
