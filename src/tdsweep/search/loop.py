"""Fill a sweep's folder: train what a search asks for and is missing, and keep what is there."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdsweep.analysis.loading import load
from tdsweep.analysis.parts import Known, small
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.errors import UserError
from tdsweep.common.phrases import count
from tdsweep.config.setting import Job
from tdsweep.runner import limits
from tdsweep.runner.bar import errors, progress_bar
from tdsweep.runner.todo import Todo, survey
from tdsweep.runner.workers import Executor
from tdsweep.store.entries import Arrays, Entry
from tdsweep.store.folder import SETTINGS, SLICES, TRIALS, Folder

_MOST_TRACEBACKS = 3


class SweepFailed(UserError):
    """Some settings failed. The others are saved."""


class Round(NamedTuple):
    """What a search asks for next. It may then look at the results before it asks again."""

    doing: str
    section: str
    jobs: Sequence[Job]


@dataclass
class Trainer:
    folder: Folder
    execute: Executor
    fail_fast: bool = False
    known: Known = field(default_factory=dict)  # which spares reading what is saved again
    failures: int = 0

    def follow(self, search: Iterable[Round]) -> None:
        for doing, section, jobs in search:
            self.folder.keep_files({n: c for job in jobs for n, c in job.files.items()})
            todos, done = [], 0
            for todo, saved in survey(jobs, self.folder.path / section):
                if saved is None:
                    todos.append(todo)
                elif not Entry(todo.path).is_format_1:  # those are read anew, in today's terms
                    self._note(todo, saved)
                done += saved is not None
            if section == SETTINGS:
                _tell_of(todos, done)
            if not todos:
                continue
            needed = (limits.saved_bytes(t.job) * t.runs // t.job.seeds for t in todos)
            limits.check_disk(self.folder.path, sum(needed))
            runs = count(sum(todo.runs for todo in todos), "run")
            with (
                progress_bar(f"{doing} {count(len(todos), 'setting')}, {runs}") as advance,
                closing(self.execute(todos, advance)) as outcomes,
            ):
                for todo, result in outcomes:
                    self._note(todo, result)

    def try_out(self, doing: str, jobs: Sequence[Job]) -> dict[str, Arrays]:
        """By identity, the arrays of those that do not fail."""
        self.folder.keep_files({n: c for job in jobs for n, c in job.files.items()})
        surveyed = list(survey(jobs, self.folder.path / TRIALS))
        done: list[tuple[Todo, Any]] = [(todo, saved) for todo, saved in surveyed if saved]
        if todos := [todo for todo, saved in surveyed if not saved]:
            with progress_bar(doing) as advance, closing(self.execute(todos, advance)) as outcomes:
                done += outcomes
        if self.fail_fast and (error := next((r for _, r in done if isinstance(r, str)), None)):
            raise SweepFailed(f"A point failed, and fail_fast=true stopped the search.\n{error}")
        return {todo.job.identity: one for todo, one in done if not isinstance(one, str)}

    def forget_trials(self) -> None:
        """Once their scores are in the search's record."""
        shutil.rmtree(self.folder.path / TRIALS, ignore_errors=True)

    def sweep(self, metrics: dict[str, str]) -> Sweep:
        return load(self.folder.path, known=self.known, metrics=metrics)

    def _note(self, todo: Todo, result: Arrays | str) -> None:
        job, place = todo.job, self.folder.path.joinpath(*todo.path.parts[-2:])
        if not isinstance(result, str):
            self.known[place] = job.config, small(result)
            return
        if todo.path.parent.name == SLICES:  # where it only loses
            return
        self.failures += 1
        shown = result if self.failures <= _MOST_TRACEBACKS else result.strip().splitlines()[-1]
        errors.print(f"{job.label} failed:\n{shown.strip()}")
        if self.fail_fast:
            raise SweepFailed(f"{job.label} failed, and fail_fast=true stopped the sweep.")


def _tell_of(todos: Sequence[Todo], done: int) -> None:
    if done:
        errors.print(f"{done:,} of {count(done + len(todos), 'setting')} already done.")
    if kept := sum(todo.job.seeds - todo.runs for todo in todos):
        errors.print(f"Going on from {count(kept, 'saved run')}.")
    if replays := sum(todo.replays for todo in todos):
        errors.print(f"Playing {count(replays, 'run')} again, for what was not recorded.")
