"""Get jobs ready: copy the user's code, and refuse now whatever cannot run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tdsweep.common.errors import Unfit
from tdsweep.config.classes import as_file
from tdsweep.config.setting import Job, Option, Setting
from tdsweep.config.user_code import Copy, Original, quietly
from tdsweep.runner.bar import errors
from tdsweep.runner.batch_keys import batch_key
from tdsweep.runner.building import build_task
from tdsweep.runner.rehearsal import fastest_modes
from tdsweep.runner.workloads import examples, forget_tasks, workload

# For each group, what runs its `setup`. A component's needs may depend on the components before it.
_SETUPS: dict[str, Callable[[Job], object]] = {
    "env": lambda job: build_task(job.setting.env),
    "policy": lambda job: job.setting.policy.built(),
    "alpha_schedule": lambda job: job.setting.alpha_schedule.built(job.setting.alpha or 0.0),
    "epsilon_schedule": lambda job: job.setting.epsilon_schedule.built(job.setting.epsilon),
    "algo": lambda job: workload(job).agent(job.setting),
}


def _refuse(reason: Unfit) -> None:
    raise reason


def prepared(jobs: Sequence[Job], leave_out: Callable[[Unfit], None] = _refuse) -> list[Job]:
    forget_tasks()
    # Only a few large tasks are kept built, so each one's jobs stay together.
    places: dict[Option, int] = {}
    jobs = sorted(jobs, key=lambda job: places.setdefault(job.setting.env, len(places)))
    jobs = list(_fitting(jobs, leave_out))
    for job in examples(jobs):
        _ = workload(job).scope, workload(job).logs
    alike, notes = defaultdict(list), dict[str, None]()
    for job in (job for job in jobs if job.codes):
        alike[batch_key(job)].append(job)
    modes = {
        key: tuple(fastest_modes(own, lambda note: notes.setdefault(note)).items())
        for key, own in alike.items()
        if not key.modes
    }
    for note in notes:
        errors.print(note)
    return [
        replace(job, modes=own) if (own := modes and modes.get(batch_key(job))) else job
        for job in jobs
    ]


def _fitting(jobs: Sequence[Job], leave_out: Callable[[Unfit], None]) -> Iterator[Job]:
    copies: dict[tuple, Option] = {}
    for job in jobs:
        try:
            job = _with_copies(job, copies)
            workload(job).check(job.setting)
        except Unfit as reason:
            leave_out(reason)
        else:
            yield job


def with_copies(jobs: Sequence[Job]) -> list[Job]:
    """Each with a copy of the user's code in place of the original, and so with its identity."""
    copies: dict[tuple, Option] = {}
    return [_with_copies(job, copies) for job in jobs]


def _with_copies(job: Job, copies: dict[tuple, Option]) -> Job:
    for group, setup in _SETUPS.items():
        if (option := getattr(job.setting, group)).code is None:
            continue
        if (key := _given(option, job.setting)) not in copies:
            code = option.code
            if isinstance(code, Original):
                _ = workload(job) if group == "algo" else None  # what the task reads is its own
                with quietly(), option.running() as read:
                    setup(job)
                code = code.copy(read)
            copies[key] = _running(option, code)
        job = replace(job, setting=job.setting.having(**{group: copies[key]}))
    if any(isinstance(scorer.code, Original) for scorer in job.scorers):
        job = replace(job, scorers=tuple(s._replace(code=s.code.copy(set())) for s in job.scorers))  # type: ignore[union-attr]
    return job


def _given(option: Option, setting: Setting) -> tuple:
    """All on which it may depend what a `setup` reads."""
    return (option, setting.env, setting.gamma) if option.group == "algo" else (option,)


def _running(option: Option, code: Copy) -> Option:
    main, name = next(iter(code.sources.values())), option.kind.rpartition(":")[2]
    return replace(option, kind=f"{main}:{name}" if as_file(option.kind) else name, code=code)
