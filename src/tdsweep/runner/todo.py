"""What is left of each job, given what a folder holds: a run is trained once."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tdsweep.common.keys import key_of
from tdsweep.common.sources import digest
from tdsweep.config.classes import Classes
from tdsweep.config.setting import Job, Record
from tdsweep.config.validation import Validator
from tdsweep.metrics.metric import split_metric
from tdsweep.runner.chunks import auto_tables, coarse_edges, kept_runs, kept_tables
from tdsweep.runner.workloads import workload
from tdsweep.store.checkpoints import checkpoint_folder, checkpoint_folders, list_checkpoints
from tdsweep.store.entries import (
    Arrays,
    Damaged,
    Entry,
    entry_path,
    list_entries,
    read_arrays,
    write_config,
)
from tdsweep.store.upgrades import is_old, upgraded_arrays


@dataclass(eq=False)
class Todo:
    job: Job  # which asks for all that is saved, too
    path: Path  # of its entry
    gaps: list[range]  # the runs to train
    basis: Entry | None = None  # what it goes on from
    replays: int = 0  # how many of those runs are played again, for what they did not record
    checkpoints: dict[range, Path] = field(default_factory=dict)
    leftovers: Sequence[Path] = ()  # folders of checkpoints, to clear when it is done

    @property
    def runs(self) -> int:
        return sum(map(len, self.gaps))

    @property
    def checkpoint_folder(self) -> Path:
        job = self.job
        recording = digest(
            repr((job.record, bool(job.blend), job.eval, job.config.get("scorers"))).encode()
        )
        return checkpoint_folder(self.path.parent, self.job.identity, recording)


def survey(jobs: Sequence[Job], section: Path) -> Iterator[tuple[Todo, Arrays | None]]:
    """Each setting once, with its saved arrays if nothing is left to do.

    Failed and damaged entries are cleared for another try.
    """
    section, asked, entries = section.resolve(), dict[tuple, Job](), defaultdict(list)
    for job in jobs:  # several grids may ask for one setting
        key = job.identity, job.record.start_action
        asked[key] = _covering(job, asked[key].config) if key in asked else job
    for entry in list_entries(section):
        with suppress(Damaged):
            entries[entry.identity].append(entry)
    started = checkpoint_folders(section)
    for job in asked.values():
        action = job.record.start_action
        label = f"start_action={action},{job.label}" if action is not None else job.label
        new = Todo(job, entry_path(section, label, job.identity), [range(job.seeds)])
        ways = [way for entry in entries.get(job.identity, ()) if (way := _going_on(new, entry))]
        todo, saved = min(ways, key=lambda way: (way[0].runs, -way[0].job.seeds), default=(new, {}))
        if todo.gaps and job.identity in started:
            todo = _with_checkpoints(replace(todo, leftovers=started[job.identity]), saved)
        yield todo, None if todo.gaps or todo.checkpoints else saved


def saved_arrays(entry: Entry, job: Job) -> Arrays:
    """Without what version 0.1.0 defined otherwise."""
    arrays, model = entry.arrays(), workload(job).model
    if is_old(arrays) and model and model.has_free_steps:
        arrays = {name: one for name, one in arrays.items() if not name.endswith("_optimal")}
    return upgraded_arrays(job.config, arrays)


def _going_on(new: Todo, entry: Entry) -> tuple[Todo, Arrays] | None:
    try:
        config, saved = entry.config(), saved_arrays(entry, new.job)
    except Damaged:
        shutil.rmtree(entry.path, ignore_errors=True)
        return None
    actions = {config["record"]["start_action"], new.job.record.start_action}
    if len(actions - {None}) > 1:
        return None
    runs = len(saved["steps"])
    job = _covering(new.job, config | {"seeds": runs})
    scorers = config.get("scorers", {})
    if others := {n: one for n, one in scorers.items() if n not in job.config.get("scorers", ())}:
        validator = Validator(Classes([entry.path.parents[1]]))
        job = replace(job, scorers=job.scorers + validator.saved_scorers({"scorers": others}))
    is_same = all(
        scorers.get(s.name, {}).get("revision") == s.config["revision"] for s in job.scorers
    )
    replays = _replays(job, saved) if is_same and config["eval"] == job.config["eval"] else runs
    gaps = [gap for gap in (range(replays), range(runs, job.seeds)) if gap]
    in_place = not entry.is_format_1
    order = ("seeds", "record", "blend")
    if in_place and not gaps and any(config[key] != job.config[key] for key in order):
        write_config(entry.path, job.config)
    return Todo(job, entry.path if in_place or not gaps else new.path, gaps, entry, replays), saved


def _covering(job: Job, config: dict[str, Any]) -> Job:
    """The job, asking also for all that this config of the same setting does."""
    record, seeds = dict(vars(job.record)), max(job.seeds, config["seeds"])
    if not job.eval.every and (every := config["eval"]["every"]):
        job = replace(job, eval=replace(job.eval, every=every))
    if (record, job.seeds, job.blend) == (config["record"], seeds, config["blend"]):
        return job
    for key, other in config["record"].items():
        both = {record[key], other} - {None}
        if len(both) > 1 and "auto" in both:
            both = both - {"auto"} | {auto_tables(workload(job))}
        record[key] = "all" if "all" in both else max(both, default=None)
    overrides = job.overrides
    if seeds > job.seeds:
        overrides = [*(one for one in overrides if key_of(one) != "seeds"), f"seeds={seeds}"]
    blend = list(dict.fromkeys([*config["blend"], *job.blend]))
    return replace(job, seeds=seeds, record=Record(**record), blend=blend, overrides=overrides)


def _replays(job: Job, saved: Arrays) -> int:
    """How many of the first runs must be played again."""
    work, runs = workload(job), len(saved["steps"])
    needed = {split_metric(job.metric or "")[0], "reached_optimal"} & {
        *work.metrics,
        *work.log_metrics,
    }
    if (
        needed - saved.keys()
        or {name[:-5] for name in saved if name.endswith("_mean") and name[:-5] in saved}
        != {*work.curves}
        or not np.array_equal(saved["fine_edges"], work.edges)
        or not np.array_equal(saved["edges"], coarse_edges(job, work.edges))
    ):
        return runs
    wanted = {work.curves[0]: min(kept_runs(job), runs), "q": min(kept_tables(job, work), runs)}
    return max((count for name, count in wanted.items() if len(saved[name]) < count), default=0)


def _with_checkpoints(todo: Todo, saved: Arrays) -> Todo:
    stretches: dict[range, Path | None] = {}
    for runs, file in list_checkpoints(todo.checkpoint_folder).items():
        with suppress(Damaged):
            read_arrays(file)
            stretches[runs] = file
    if basis := range(todo.replays, len(saved.get("steps", ()))):
        stretches[basis] = None
    gaps, taken, reached = [], {}, 0
    for runs in sorted(stretches, key=lambda runs: (runs.start, -runs.stop)):
        if reached <= runs.start <= max(todo.job.seeds, reached):
            gaps.append(range(reached, runs.start))
            reached, taken[runs] = runs.stop, stretches[runs]
    job = _covering(todo.job, todo.job.config | {"seeds": reached})
    gaps = [gap for gap in (*gaps, range(reached, job.seeds)) if gap]
    return replace(todo, job=job, gaps=gaps, checkpoints={r: f for r, f in taken.items() if f})
