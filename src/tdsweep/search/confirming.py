"""Run the winners on fresh streams: so many times, or until each verdict is in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tdsweep.analysis import sequential
from tdsweep.analysis.comparisons import compare_algorithms
from tdsweep.analysis.parts import Part
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.winners import Contest
from tdsweep.config.classes import Classes
from tdsweep.config.setting import Job
from tdsweep.config.validation import Validator
from tdsweep.runner.preparing import prepared
from tdsweep.search.loop import Round
from tdsweep.search.saved_jobs import saved_job
from tdsweep.store.folder import CONFIRMATIONS


def fresh_jobs(parts: Sequence[Part], planned: Sequence[Job]) -> dict[Part, Job]:
    """A winner may stem from an earlier command, or from another folder."""
    known, jobs = {job.identity: job for job in planned}, {}
    validators: dict[Path, Validator] = {}
    for part in (part for part in parts if not part.stale):
        validator = validators.setdefault(part.home, Validator(Classes([part.home])))
        job = known.get(part.identity) or saved_job(part.entry, validator)
        jobs[part] = replace(job, seeds=part.runs).afresh()
    ready = {job.identity: job for job in prepared(list(jobs.values()))}
    return {
        part: replace(ready.get(job.identity, job), seeds=job.seeds) for part, job in jobs.items()
    }


def wanted(sweep: Sweep, confirm: bool | int | str) -> dict[Part, int]:
    """The fresh runs that each winner should have next."""
    counts = {}
    for contest in (contest for contest in sweep.contests() if contest.has_choice):
        is_auto = confirm == "auto" and len(contest.winners) > 1
        goals = _until_settled(contest) if is_auto else {}
        for winner in contest.winners:
            for part in winner.setting.parts[: 1 if goals else None]:
                usual = confirm if type(confirm) is int else part.runs
                counts[part] = goals.get(winner.setting.algo, usual)
    return counts


def lacks_runs(sweep: Sweep, confirm: bool | int | str) -> bool:
    has = {
        (winner.setting, part.config["seed"]): part.runs
        for contest in sweep.contests()
        for winner in contest.winners
        for part in (winner.fresh.parts if winner.fresh else ())
    }
    settings = {part: setting for setting in sweep.settings for part in setting.parts}
    goals = wanted(sweep, confirm).items()
    return any(runs > has.get((settings[part], part.config["seed"]), 0) for part, runs in goals)


def _until_settled(contest: Contest) -> dict[str, int]:
    """By algorithm, the next look at which one of its verdicts may be in."""
    assert contest.verdict
    looks = sequential.looks(contest.verdict["most_runs"])
    usual = max(winner.setting.runs for winner in contest.winners)
    first = next((runs for runs in looks if runs >= usual), looks[-1])
    goals = {winner.setting.algo: first for winner in contest.winners}
    for one in compare_algorithms(contest) if contest.is_confirmed else ():
        if not (one.is_clear or one.is_equal):
            goal = next((runs for runs in looks if runs > one.runs), 0)
            goals |= {s.algo: max(goals[s.algo], goal) for s in (one.better, one.worse)}
    return goals


def confirmation(
    sweep: Sweep, planned: Sequence[Job], confirm: bool | int | str
) -> Iterator[Round]:
    jobs = fresh_jobs(sweep.winning_parts(), planned)
    asked: dict[Part, int] = {}
    while True:
        goals = wanted(sweep, confirm).items()
        if not (counts := {p: n for p, n in goals if p in jobs and n > asked.get(p, 0)}):
            return
        asked |= counts
        own = [replace(jobs[part], seeds=runs) for part, runs in counts.items()]
        yield Round("Confirming", CONFIRMATIONS, own)
        if confirm == "auto":  # only then does the next round depend on this one
            sweep.read_extras()
