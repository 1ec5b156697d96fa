"""What a sweep will take of memory and disk, and the refusal of what cannot fit."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tdsweep.common.errors import UserError
from tdsweep.config.setting import Job
from tdsweep.engine.layout import Flat
from tdsweep.runner.batch_keys import batch_key
from tdsweep.runner.chunks import coarse_step, kept_runs, kept_tables
from tdsweep.runner.memory import memory_limit
from tdsweep.runner.workloads import Workload, workload

MOST_RUNS = 20_000_000
MOST_STATES = 2**31 - 2
BATCH_BYTES = 512 * 10**6
_BASE_BYTES, _SETTING_BYTES = 300 * 10**6, 12_000  # the interpreter; a folder with two small files


class Demand(NamedTuple):
    runs: int
    memory: int
    disk: int


@cache
def usable_memory() -> int:
    return memory_limit() // 2


def batch_memory(workers: int) -> int:
    return min(BATCH_BYTES, usable_memory() // (2 * workers))


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.0f} PB"


def run_bytes(jobs: Sequence[Job]) -> int:
    """The memory of one run in a batch of these jobs, which have one workload."""
    work = workload(jobs[0])
    least = (
        _table_bytes(work) + max(24, 8 * len(work.curves) + 24 * work.is_metered) * work.key.points
    )
    if least > usable_memory() or work.shape[0] > MOST_STATES:
        return least
    try:
        agents = [
            work.agent(job.setting) for job in {job.setting.algo: job for job in jobs}.values()
        ]
    except MemoryError:
        return 2 * usable_memory()
    task = 0 if work.model else _own_bytes(work.task)
    return least + max(map(_own_bytes, agents)) + task + 32 * work.games + 2000


def _table_bytes(work: Workload) -> int:
    return 8 * work.shape[0] * work.shape[1]


def _own_bytes(component: object) -> int:
    """Of its arrays, apart from the table of values."""
    arrays = Flat(component).arrays.items()
    return sum(array.nbytes for path, (_, array) in arrays if array.flags.writeable and path != "q")


def saved_bytes(job: Job) -> int:
    work = workload(job)
    fine, curves = work.key.points, len(work.curves)
    per_kept_run = 4 * curves * -(-fine // coarse_step(job, fine)) + 8 * work.games
    return (
        _SETTING_BYTES
        + job.seeds * 8 * (len(work.metrics) + len(work.log_metrics) + 2)
        + kept_runs(job) * per_kept_run
        + kept_tables(job, work) * _table_bytes(work)
        + min(_table_bytes(work), 160_000)
        + fine * 8 * (3 * curves + 2)
    )


def estimate(jobs: Sequence[Job], workers: int) -> Demand:
    """Refuses a sweep that has too many runs, or a setting that memory cannot hold."""
    runs = sum(job.seeds for job in jobs)
    if runs > MOST_RUNS:
        raise UserError(
            f"seeds={jobs[0].seeds} for {len(jobs):,} settings makes {runs:,} runs."
            f" Use fewer seeds or settings: a sweep has at most {MOST_RUNS:,} runs."
        )
    largest_batch = largest_result = disk = 0
    per_run: dict[object, int] = {}
    for job in jobs:
        if (key := (batch_key(job), job.setting.algo)) not in per_run:
            per_run[key] = _checked_run_bytes(job)
        saved = saved_bytes(job)
        if 4 * saved > usable_memory():
            raise UserError(
                f"seeds={job.seeds} with record={job.config['record']} saves"
                f" {size(saved)} a setting, too much for this machine's memory. Record less."
            )
        largest_result, disk = max(largest_result, saved), disk + saved
        largest_batch = max(
            largest_batch, per_run[key], min(per_run[key] * min(runs, 4096), batch_memory(workers))
        )
    memory = _BASE_BYTES + workers * largest_batch + 4 * largest_result
    return Demand(runs, memory + 200 * runs + 20_000 * len(jobs), disk)


def _checked_run_bytes(job: Job) -> int:
    needed, work, setting = run_bytes([job]), workload(job), job.setting
    if needed <= usable_memory() and work.shape[0] <= MOST_STATES:
        return needed
    if _table_bytes(work) > needed / 100 and (bins := setting.env.values.get("bins")):
        cause, fix = f"env.bins={bins} makes {work.shape[0]:,} states", "fewer bins"
    elif work.key.points > needed / 100:
        cause, fix = f"record keeps {work.key.points:,} points of each curve", "fewer points"
    else:
        cause = f"algo={setting.algo.name} with env.max_steps={work.task.max_steps}"
        fix = "a lower env.max_steps or a smaller task"
    raise UserError(
        f"{cause}: one run needs {size(needed)}, and this machine can spare"
        f" {size(usable_memory())}. Use {fix}."
    )


def check_disk(out: Path, needed: int) -> None:
    existing = next(place for place in (out.resolve(), *out.resolve().parents) if place.exists())
    if needed > (free := shutil.disk_usage(existing).free):
        raise UserError(
            f"out={out}: the sweep needs about {size(needed)} of disk, and {size(free)} is free."
            " Choose another out=, fewer settings, or lower record.runs and record.tables."
        )
