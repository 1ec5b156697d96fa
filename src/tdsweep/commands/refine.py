"""`tdsweep refine`: do what a report's warnings advise, until more runs can cure none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tdsweep.analysis.commands import changed
from tdsweep.analysis.parts import Known
from tdsweep.analysis.sources import Sources
from tdsweep.analysis.sweep import Sweep
from tdsweep.commands.report import opened, report
from tdsweep.commands.sweep import sweep as run_sweep
from tdsweep.common.errors import UserError
from tdsweep.common.phrases import count
from tdsweep.common.validation import checked
from tdsweep.config.arguments import read_command
from tdsweep.config.classes import Classes
from tdsweep.config.planning import make_plan
from tdsweep.config.request import read_request
from tdsweep.config.setting import Count, Job, Workers
from tdsweep.config.validation import Validator
from tdsweep.config.values import render
from tdsweep.runner import blend
from tdsweep.runner.preparing import prepared, with_copies
from tdsweep.runner.todo import survey
from tdsweep.runner.workers import Runner
from tdsweep.search.confirming import confirmation, lacks_runs
from tdsweep.search.loop import Round, SweepFailed, Trainer
from tdsweep.search.refining import Addition, Remedy, remedies
from tdsweep.search.saved_jobs import saved_job
from tdsweep.store.claim import claim
from tdsweep.store.folder import SETTINGS, Folder
from tdsweep.store.plans import SavedPlan

TIMES, LEAST = 20, 20_000  # the budget is so many times the runs that are there


def refine(paths: Sequence[str], given: Mapping[str, str]) -> None:
    keys = dict(given)
    runner = Runner(checked("n_jobs", keys.pop("n_jobs", "-1"), Workers))
    budget = checked("runs", keys.pop("runs"), Count) if "runs" in keys else None
    sources, known = Sources.of(paths, {}), Known()
    unfinished = list(_unfinished(sources, known))
    if not unfinished:  # and so has settings, against which the keys can be checked
        opened(paths, keys, known)
    there = sum(runs for plan in sources.plans for _, runs, _ in plan.settings)
    budget = budget or max(TIMES * there, LEAST)
    first = "Finishing what was asked for, then refining" if unfinished else "Refining"
    print(f"{first} with at most {count(budget, 'further run')}. runs=N changes that.", flush=True)
    for folder, plan in unfinished:
        known.clear()
        words = changed(plan.command, {"out": render(str(folder.path))})
        words = changed(words, {key: given[key] for key in given.keys() & {"n_jobs"}})
        with suppress(SweepFailed):  # as the report will tell
            run_sweep(request := read_request(read_command(words)), make_plan(request), False)
    with ExitStack() as held:
        folders = (held.enter_context(claim(path)) for path in {f.path: f for f in sources.folders})
        trainers = {folder.path: Trainer(folder, runner.run, known=known) for folder in folders}
        refiner, taken = Refiner(trainers, budget), Counter[str]()
        while remedy := next(remedies(sweep := opened(paths, keys, known), taken), None):
            taken[remedy.kind] += 1
            if not refiner.take(remedy, sweep):
                break
        refiner.confirm(sweep)
    print(f"Refining took {count(budget - refiner.left, 'further run')}.\n")
    report(paths, keys, known)


def _unfinished(sources: Sources, known: Known) -> Iterator[tuple[Folder, SavedPlan]]:
    """The plans whose own command has to be run again."""
    for source in sources.each:
        source.read_plans()
        stale = {part.plan for part in source.current(known) if part.stale and part.search}
        for plan in (plan for plan in source.asked if not plan.added):
            if source.missing(plan) or plan.number in stale or not (plan.finished or plan.settings):
                yield source.folder, plan


@dataclass
class Refiner:
    trainers: dict[Path, Trainer]  # by folder
    left: int  # runs

    def take(self, remedy: Remedy, sweep: Sweep) -> bool:
        """False if that would leave too few runs to confirm the winners."""
        homes = dict.fromkeys(addition.of.home for addition in remedy.additions)
        groups = {h: _jobs([c for c in remedy.additions if c.of.home == h]) for h in homes}
        cost = sum(sum(_costs(path / SETTINGS, list(own))) for path, own in groups.items())
        reserve = max(addition.runs for addition in remedy.additions) * len(sweep.winning_parts())
        if not self._spend(remedy.doing, sum(map(len, groups.values())), cost, reserve):
            return False
        for path, own in groups.items():
            folder = self.trainers[path].folder
            plans = list(map(folder.add_plan, _plans(folder, own)))
            self.trainers[path].follow([Round("Training", SETTINGS, list(own))])
            blend.add_blends(folder, list(own))
            for plan in plans:
                folder.write_plan(replace(plan, finished=True))
        return True

    def confirm(self, sweep: Sweep) -> None:
        typed = sweep.plan.typed("confirm")
        is_auto = any(contest.verdict for contest in sweep.contests())
        how = "auto" if is_auto else int(typed) if typed.isdigit() else True
        homes = {p.identity: p.home for p in sweep.winning_parts()}
        for doing, section, jobs in confirmation(sweep, [], how) if lacks_runs(sweep, how) else ():
            groups = defaultdict(list)
            for job in jobs:
                groups[homes.get(job.identity, next(iter(self.trainers)))].append(job)
            costs = [n for path, own in groups.items() for n in _costs(path / section, own)]
            if costs and not self._spend(doing, len(costs), sum(costs)):
                return
            for path, own in groups.items():
                self.trainers[path].follow([Round(doing, section, own)])

    def _spend(self, doing: str, settings: int, runs: int, reserve: int = 0) -> bool:
        words = f"{doing} {count(settings, 'setting')}, {count(runs, 'run')}"
        if runs + reserve > self.left:
            print(
                f"The budget does not reach to this: {words}. To go on, refine again, with runs=N."
            )
            return False
        print(f"{words}.", flush=True)
        self.left -= runs
        return True


def _costs(section: Path, jobs: Sequence[Job]) -> list[int]:
    """The runs that each unfinished job lacks."""
    return [todo.runs for todo, saved in survey(jobs, section) if not saved]


def _jobs(additions: Sequence[Addition]) -> dict[Job, Addition]:
    """Of one folder, less those that cannot run, as with γ 1 on a continuing task."""
    validator, found = Validator(Classes([additions[0].of.home])), {}
    for addition in additions:
        with suppress(UserError):
            job = saved_job(addition.of.entry, validator, **addition.changes)
            found[with_copies([replace(job, seeds=addition.runs, grid=addition.of.grid)])[0]] = (
                addition
            )
    by_identity = {(job.identity, job.grid): addition for job, addition in found.items()}
    return {
        job: by_identity[job.identity, job.grid] for job in prepared(list(found), lambda _: None)
    }


def _plans(folder: Folder, additions: Mapping[Job, Addition]) -> Iterator[SavedPlan]:
    """They follow the folder's last one, each under the command that asked for the originals."""
    plans = folder.plans() or [SavedPlan()]
    commands, groups = {plan.number: plan.command for plan in plans}, defaultdict(list)
    for job, addition in additions.items():
        groups[tuple(commands.get(addition.of.plan, plans[-1].command))].append(job)
    for command, jobs in groups.items():
        yield replace(
            plans[-1],
            command=list(command),
            settings=[(job.identity, job.seeds, job.grid) for job in jobs],
            added=[(additions[job].of.identity, additions[job].changes) for job in jobs],
            planned=len(jobs),
            finished=False,
            searches=[],
        )
