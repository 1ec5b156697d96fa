"""From a request to a plan: every setting composed and checked, and nothing yet run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from tdsweep.common.errors import Unfit, UserError
from tdsweep.config.expansion import Point, expand
from tdsweep.config.request import Request
from tdsweep.config.setting import Execution, Job
from tdsweep.config.spaces import Space, check_interval, spaces_of
from tdsweep.config.validation import Validator, check_early

_ONE_CALL = ("out", "dry_run")  # not part of the command that a sweep remembers


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]  # among them, an example of each variant of each search
    execution: Execution
    command: list[str]
    name: str
    title: str
    figures: list[dict[str, Any]]
    notes: list[str]
    metrics: dict[str, str | None]  # by question; None leaves it to the task
    insists: set[str]  # the questions whose metric was given, and not only suggested
    spaces: Sequence[Space] = ()

    @property
    def unsearched(self) -> list[Job]:
        examples = {job.identity for space in self.spaces for job in space.jobs}
        return [job for job in self.jobs if job.identity not in examples]


def make_plan(request: Request) -> Plan:
    _check_axes(request)
    validator, points = request.validator(), expand(request.grids, request.composer)
    execution = validator.execution((first := next(points)).raw)
    jobs: dict[tuple, Job] = {}
    metrics: dict[str, str | None] = {}
    insists, searched = set(), list[Any]()
    has_ranges = execution.search.all or any(axis.interval for axis in request.axes)
    searches = has_ranges and not request.plugin("sweeper")
    for point in chain([first], points):
        try:
            job = _job(point, validator)
        except Unfit as reason:
            request.leave_out(reason)
            continue
        jobs.setdefault((job.identity, job.grid), job)
        searched += [(point, job)] * searches
        metrics.setdefault(job.question, job.metric)
        if point.values.get("metric"):
            insists.add(job.question)
    if not jobs:
        raise UserError(next(iter(request.left_out)))
    overrides, experiments = request.command.overrides, request.experiments
    envs = dict.fromkeys(job.setting.env.name for job in jobs.values())
    spaces = list(spaces_of(searched, validator, execution.search.all))
    skipped = ", ".join(dict.fromkeys(key for space in spaces for key in space.skipped))
    unsearched = [
        f"tune knows no range for {skipped}. Give each an interval or a list to search it."
    ]
    return Plan(
        list(jobs.values()),
        execution,
        [str(override) for key, override in overrides.items() if key not in _ONE_CALL]
        + request.command.flags,
        "_".join(experiment.name for experiment in experiments) or "_".join(envs),
        "; ".join(experiment.title for experiment in experiments if experiment.title),
        [figure for experiment in experiments for figure in experiment.figures],
        [*_notes(request, jobs.values()), *unsearched * bool(skipped)],
        metrics,
        insists,
        [space for space in spaces if space.spans],
    )


def _check_axes(request: Request) -> None:
    for axis in request.axes:
        if axis.interval and request.plugin("sweeper") == "basic":
            raise UserError(f"{axis}: hydra/sweeper=basic cannot search. Leave it out.")
        if axis.interval and not request.plugin("sweeper"):
            check_interval(axis)
        check_early(axis.key, [] if axis.interval else axis.values)
    zipped = (grid.axes.get(key) for grid in request.grids for key in chain(*grid.zips))
    if any(axis and axis.interval for axis in zipped):
        raise UserError(
            "zip: an interval cannot be zipped. To tie keys, write as in epsilon='${alpha}'."
        )


def _job(point: Point, validator: Validator) -> Job:
    try:
        return validator.job(point.raw, point.overrides, point.label, point.grid.name)
    except UserError as error:
        for axis in point.grid.axes.values():
            if axis.interval and str(error).startswith(f"{axis.key}="):
                raise UserError(f"{axis} begins at {error}") from None
        raise


def _notes(request: Request, jobs: Collection[Job]) -> Iterator[str]:
    """Where the sweep does less than the command seems to ask."""
    axes = request.axes
    yield from request.composer.classes.notes
    locating = request.command.locating
    unread = Path(locating.get("-cd", ""), "config.yaml").resolve()
    if (
        locating.keys() == {"-cd"}
        and unread.is_file()
        and unread.parent != request.composer.folders[0]
    ):
        yield "As in any Hydra app, --config-dir does not replace config.yaml. --config-path does."
    for key in dict.fromkeys(axis.key for axis in axes):
        root = key.partition(".")[0]
        idle = [job.setting for job in jobs if root in job.setting.unused]
        is_swept = any(axis.key == key and len(axis.values) > 1 for axis in axes)
        if idle and (len(idle) == len(jobs) or (is_swept and not any(a.source for a in axes))):
            names = (
                f"algo={s.algo.name}"
                if s.algo.cls.ignores or s.alpha is None
                else f"policy={s.policy.name}"
                for s in idle
            )
            once = ", so those are one setting" * is_swept
            yield f"{key} had no effect under {', '.join(dict.fromkeys(names))}{once}."
