"""`tdsweep KEY=VALUE ...`: check, train, confirm, report."""

import platform
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from tdsweep.analysis.sweep import Sweep
from tdsweep.commands import preflight
from tdsweep.commands.report import publish
from tdsweep.common.errors import Unfit, UserError
from tdsweep.common.keys import key_of
from tdsweep.common.phrases import count
from tdsweep.config.classes import as_file
from tdsweep.config.planning import Plan
from tdsweep.config.request import Request
from tdsweep.config.spaces import Space
from tdsweep.runner import blend, launchers, limits
from tdsweep.runner.bar import errors
from tdsweep.runner.preparing import prepared, with_copies
from tdsweep.runner.workers import Executor, Runner
from tdsweep.runner.workloads import examples
from tdsweep.search import tuning
from tdsweep.search.confirming import confirmation
from tdsweep.search.loop import Round, SweepFailed, Trainer
from tdsweep.store.claim import LOGS, check_usable, claim
from tdsweep.store.folder import SETTINGS, Folder
from tdsweep.store.outputs import OUTPUTS, locate, mark_latest, new_folder
from tdsweep.store.plans import SavedPlan

_PACKAGES = ("tdsweep", "numpy", "numba", "hydra-core", "omegaconf", "joblib", "matplotlib")


def sweep(request: Request, plan: Plan, reports: bool = True) -> Sweep | None:
    execution = plan.execution
    runner = Runner(execution.n_jobs, execution.backend.name, execution.backend.address)
    launchers.check_plugins(request)
    if not (jobs := prepared(plan.jobs, request.leave_out)):
        raise UserError(next(iter(request.left_out)))
    preflight.check_declared_figures(request, jobs)
    plan = replace(plan, jobs=jobs, metrics=preflight.checked_metrics(plan, jobs))
    spaces = list(_prepared_spaces(plan))
    notes = [
        *plan.notes,
        *preflight.left_out(request),
        *blend.notes(jobs),
        *preflight.task_notes(jobs),
    ]
    estimate = limits.estimate(jobs, runner.workers)
    out = locate(execution.out) if execution.out else None
    if out and out == OUTPUTS / "latest" and not out.exists():
        raise UserError(f"out={out}: there is no sweep yet to resume. Name a new folder.")
    for note in notes:
        errors.print(f"Warning: {note}", soft_wrap=False)
    if execution.dry_run:
        preflight.print_estimate(replace(plan, spaces=spaces), estimate)
        return None
    if out:
        check_usable(out)
    if not (out and out.exists()):
        limits.check_disk(out or OUTPUTS, estimate.disk)

    def search(trainer: Trainer) -> Iterator[Round]:
        folder = trainer.folder
        if moved := mark_latest(folder.path):
            errors.print(f"outputs/latest was a folder, not a link. It is now {moved}.")
        saved = _saved(replace(plan, notes=notes), folder)
        if request.plugin("sweeper"):
            saved = folder.add_plan(replace(saved, settings=[], planned=0))
            asked = launchers.run_other_sweeper(request, jobs, folder.path, execution.n_jobs)
            folder.write_plan(replace(saved, settings=asked, planned=len(asked)))
        elif spaces:
            yield from _searching(request, replace(plan, spaces=spaces), saved, trainer)
        else:
            folder.add_plan(saved)
            yield Round("Training", SETTINGS, jobs)

    executor = launchers.executor(request, runner, execution)
    with claim(out or new_folder(plan.name)) as folder:
        work = partial(carry_out, plan, folder, executor, search, reports)
        return launchers.as_one_job(request, folder.path / LOGS / "sweep", work)


def _prepared_spaces(plan: Plan) -> Iterator[Space]:
    """With the plan's prepared jobs for examples. A glob may have left some out."""
    ready = {(job.identity, job.grid): job for job in plan.jobs}
    for space in plan.spaces:
        with suppress(KeyError, Unfit):
            jobs = [ready[job.identity, job.grid] for job in with_copies(space.jobs)]
            metric = plan.metrics[jobs[0].question]
            yield replace(space, jobs=[replace(job, metric=metric) for job in jobs])


def _searching(request: Request, plan: Plan, saved: SavedPlan, trainer: Trainer) -> Iterator[Round]:
    folder, validator = trainer.folder, request.validator(plan.jobs)
    tuners = list(
        tuning.tuners_of(plan.spaces, validator, plan.execution.search, folder.searches())
    )
    names = [tuner.search.name for tuner in tuners]
    saved = folder.add_plan(replace(saved, settings=[], planned=0, searches=names))
    tuning.race(tuners, trainer)
    winners, slices = zip(*map(tuning.winner_and_slices, tuners), strict=True)
    for tuner in tuners:
        folder.write_search(tuner.search)
    jobs = [*plan.unsearched, *winners]
    asked = [(job.identity, job.seeds, job.grid) for job in jobs]
    folder.write_plan(replace(saved, settings=asked, planned=len(asked)))
    yield Round("Training", SETTINGS, jobs)
    yield from tuning.slicing(winners, slices, trainer)


def carry_out(
    plan: Plan,
    folder: Folder,
    executor: Executor,
    search: Callable[[Trainer], Iterable[Round]],
    reports: bool = True,
) -> Sweep:
    """Train what the search asks for, confirm the winners if the plan says so, and report."""
    out = folder.path
    trainer = Trainer(folder, executor, plan.execution.fail_fast)
    try:
        trainer.follow(search(trainer))
        blend.add_blends(folder, plan.jobs)
        sweep = trainer.sweep({question: str(plan.metrics[question]) for question in plan.insists})
        if plan.execution.confirm:
            trainer.follow(confirmation(sweep, plan.jobs, plan.execution.confirm))
        for saved in folder.plans()[-1:]:
            folder.write_plan(replace(saved, finished=True))
        sweep.read_extras()
        if reports:
            publish(sweep, out)
    except (KeyboardInterrupt, OSError, UserError):
        command = shlex.join(["tdsweep", *plan.command, f"out={out}"])
        errors.print(f"Stopped. Finished runs are kept. To resume:\n  {command}")
        raise
    if trainer.failures:
        failed = count(trainer.failures, "setting")
        raise SweepFailed(f"{failed} failed. See error.txt under {out / SETTINGS}.")
    return sweep


def _saved(plan: Plan, folder: Folder) -> SavedPlan:
    metrics = {question: str(metric) for question, metric in plan.metrics.items()}
    last = (folder.plans() or [SavedPlan(metric=metrics[plan.jobs[0].question])])[-1]
    own, command = metrics | last.metrics, plan.command
    if any(own[question] != metrics[question] for question in plan.insists):
        # Another metric holds for this command alone.
        command = [word for word in command if key_of(word) != "metric"]
        command += (word for word in last.command if key_of(word) == "metric")
    commit = None
    with suppress(OSError):
        git = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True)
        commit = git.stdout.strip() if git.returncode == 0 else None
    versions = {name: version(name) for name in _PACKAGES}
    users = {one for job in examples(plan.jobs) for one in job.setting.options.values() if one.code}
    names = {
        f"{one.group}={one.name}": [
            str(vars(one.cls).get(k, "")) for k in ("display_name", "source")
        ]
        for one in sorted(users, key=lambda one: one.name)
        if as_file(one.kind)
    }
    return SavedPlan(
        names=last.names | names,
        command=command,
        metric=last.metric,
        metrics=own,
        planned=len(plan.jobs),
        settings=[(job.identity, job.seeds, job.grid) for job in plan.jobs],
        notes=plan.notes,
        title=plan.title or last.title,
        formats=list(plan.execution.formats),
        figures=plan.figures or last.figures,
        versions={"python": platform.python_version(), **versions},
        git_commit=commit,
        verdict=vars(plan.execution.verdict) if plan.execution.confirm == "auto" else None,
    )
